import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { cacheDir } from '../../src/dev/maven.ts'
import { type Tethered, spawnTethered } from '../../src/dev/tether.ts'
import { onCleanUp } from './cleanup.ts'

/** The conda-forge package of each outside program. Its Prometheus has no promtool, so that comes from apt. */
const PACKAGES = {
  actionlint: 'actionlint=1.7.12',
  'docker-compose': 'docker-compose=5.5.1',
  etcd: 'etcd=3.4.16',
  helm: 'kubernetes-helm=4.2.0',
  'kube-apiserver': 'kubernetes-server=1.34.3',
  'kube-controller-manager': 'kubernetes-server=1.34.3',
  kubectl: 'kubernetes-client=1.34.3',
  node: 'nodejs=24.16.0',
  prometheus: 'prometheus=2.34.0',
  promtool: 'promtool',
}

export type Program = keyof typeof PACKAGES

/** A time limit for a hook or test that may have to install a program. */
export const INSTALL_MS = 600_000

interface RunOptions {
  cwd?: string
  env?: NodeJS.ProcessEnv
  input?: string
}

interface Ran {
  code: number
  stdout: string
  stderr: string
}

/** Runs a command to its end, whatever its exit code. */
export function attempt([file, ...args]: readonly string[], { input, ...options }: RunOptions = {}): Promise<Ran> {
  return new Promise((resolve, reject) => {
    const child = execFile(file!, args, { ...options, maxBuffer: 64 << 20 }, (error, stdout, stderr) => {
      if (error && typeof error.code !== 'number') reject(error)
      else resolve({ code: Number(error?.code ?? 0), stdout, stderr })
    })
    child.stdin!.on('error', () => {}).end(input)
  })
}

/** The standard output of a command that must succeed. */
export async function run(command: readonly string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await attempt(command, options)
  if (code !== 0) throw new Error(`${command.join(' ')} ended with code ${code}:\n${stdout}${stderr}`)
  return stdout
}

/** Starts a server, which is killed when the test file ends. */
export function serve(command: readonly string[], env?: NodeJS.ProcessEnv): Tethered & { logs(this: void): string } {
  const server = spawnTethered(command, { output: 'pipe', env })
  let output = ''
  for (const stream of [server.child.stdout!, server.child.stderr!]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text))
  }
  onCleanUp(server.kill)
  return { ...server, logs: () => output }
}

/** The path of a program: the one on PATH, or else a pinned one in the user's cache. `node` means Node 24. */
export async function program(name: Program): Promise<string> {
  const found = onPath(name)
  if (found && (name !== 'node' || (await run([found, '--version'])).startsWith('v24.'))) return found
  const folder = join(cacheDir(), 'programs', PACKAGES[name].replace('=', '-'))
  if (!existsSync(folder)) await install(name, folder)
  return join(folder, 'bin', name)
}

export function onPath(name: string): string | undefined {
  return process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path))
}

/** The link is made last, so an install that was cut short, or is still running in another test, is never used. */
async function install(name: Program, link: string): Promise<void> {
  const [installer, fetchInto] = name === 'promtool' ? ['apt-get', unpackPromtool] : ['micromamba', createEnvironment]
  if (!onPath(installer)) throw new Error(`This test needs ${name} on PATH, or ${installer} to fetch ${PACKAGES[name]}`)
  await mkdir(dirname(link), { recursive: true })
  const scratch = await mkdtemp(`${link}.`)
  try {
    await fetchInto(scratch, PACKAGES[name])
    await symlink(join(scratch, 'usr'), link)
  } catch (error) {
    await rm(scratch, { recursive: true, force: true })
    if (!existsSync(link)) throw error
  }
}

async function createEnvironment(folder: string, spec: string): Promise<void> {
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge']
  await run(['micromamba', 'create', ...options, '--prefix', join(folder, 'usr'), spec])
}

/** Needs no root, and leaves the system's packages and lists alone. */
async function unpackPromtool(folder: string): Promise<void> {
  const cwd = join(folder, 'apt')
  const own = ['-o', `Dir::State::Lists=${cwd}`, '-o', 'Dir::Cache::pkgcache=', '-o', 'Dir::Cache::srcpkgcache=']
  await mkdir(join(cwd, 'partial'), { recursive: true })
  await run(['apt-get', ...own, 'update'])
  // Before Debian 13 it is part of the prometheus package.
  const separate = await run(['apt-cache', ...own, 'pkgnames', 'promtool'])
  await run(['apt-get', ...own, 'download', separate ? 'promtool' : 'prometheus'], { cwd })
  await run(['sh', '-c', 'dpkg-deb --extract ./*.deb ..'], { cwd })
  await rm(cwd, { recursive: true })
}
