import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { tempDir } from '../cleanup.ts'
import { program, run } from '../programs.ts'
import { CHECKOUT } from './checkout.ts'
import { imageConfig, relocate } from './dockerfile.ts'
import { type Container, type Resource, type Variable, type Volume, find } from './resources.ts'

interface Process {
  readonly command: string[]
  readonly env: Record<string, string>
}

/** A folder that stands for `/`, with the checkout's own build as the image's files. */
export function imageRoot(): string {
  const root = tempDir()
  mkdirSync(join(root, 'opt/millrace/plugins'), { recursive: true })
  symlinkSync(join(CHECKOUT, 'dist'), join(root, 'opt/millrace/dist'))
  return root
}

/** Does a kubelet's part for one pod, without containers. Workers of a cluster share a root, since paths must agree. */
export class LocalPod {
  constructor(
    readonly pod: Resource,
    private resources: readonly Resource[],
    readonly root = imageRoot(),
  ) {
    this.sync(resources)
  }

  get container(): Container {
    return this.pod.spec.containers[0]!
  }

  /** Brings the mounted files up to date. */
  sync(resources: readonly Resource[]): void {
    this.resources = resources
    const { containers, initContainers = [], volumes = [] } = this.pod.spec
    for (const { name, mountPath } of [...initContainers, ...containers].flatMap((each) => each.volumeMounts ?? [])) {
      const folder = join(this.root, mountPath)
      mkdirSync(folder, { recursive: true })
      const files = this.filesOf(volumes.find((volume) => volume.name === name)!)
      if (files) project(folder, files)
    }
  }

  /** Runs the init containers, and gives the process of the main one. */
  async prepare(): Promise<Process> {
    for (const container of this.pod.spec.initContainers ?? []) {
      const { command, env } = await this.processOf(container)
      await run(command, { env })
    }
    return this.processOf(this.container)
  }

  private async processOf({ command, args, env = [] }: Container): Promise<Process> {
    const image = imageConfig()
    const words = [...(command ?? image.entrypoint), ...(args ?? (command ? [] : image.cmd))]
    const PATH = `${dirname(await program('node'))}:${process.env.PATH}`
    const variables = Object.fromEntries(env.map((variable) => [variable.name, this.valueOf(variable)]))
    return { command: words.map((word) => relocate(word, this.root)), env: { PATH, ...image.env, ...variables } }
  }

  private valueOf({ value, valueFrom: { secretKeyRef, fieldRef } = {} }: Variable): string {
    if (secretKeyRef) return this.secret(secretKeyRef.name)[secretKeyRef.key]!.toString()
    return fieldRef?.fieldPath === 'metadata.name' ? (this.pod.metadata.name ?? 'pod') : value!.replaceAll('$$', '$')
  }

  private secret(name: string): Record<string, Buffer> {
    const { data = {} } = find(this.resources, 'Secret', name)
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64')]))
  }

  private filesOf({ configMap, secret }: Volume): [string, string | Buffer][] | undefined {
    if (configMap) {
      const { data = {} } = find(this.resources, 'ConfigMap', configMap.name)
      return Object.entries(data).map(([name, text]) => [name, relocate(text, this.root)])
    }
    if (!secret) return undefined
    const values = this.secret(secret.secretName)
    return secret.items?.map(({ key, path }) => [path, values[key]!]) ?? Object.entries(values)
  }
}

/** As a kubelet does: each file is a link through `..data`, which is swapped in one step. */
function project(folder: string, files: readonly [string, string | Buffer][]): void {
  const version = mkdtempSync(join(folder, '..version'))
  for (const [name, content] of files) writeFileSync(join(version, name), content)
  symlinkSync(version, join(folder, '..next'))
  renameSync(join(folder, '..next'), join(folder, '..data'))
  for (const [name] of files) if (!existsSync(join(folder, name))) symlinkSync(join('..data', name), join(folder, name))
  for (const name of readdirSync(folder)) if (!existsSync(join(folder, name))) rmSync(join(folder, name))
}
