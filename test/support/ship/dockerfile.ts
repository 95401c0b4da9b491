import { chmodSync, cpSync, mkdirSync, readFileSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { tempDir } from '../cleanup.ts'
import { program, run } from '../programs.ts'
import { CHECKOUT, shellEnv } from './checkout.ts'

/** What a stage's instructions say about running it. */
interface ImageConfig {
  base: string
  workdir: string
  env: Record<string, string>
  user?: string
  entrypoint: string[]
  cmd: string[]
  healthcheck: string[]
}

export interface Image extends ImageConfig {
  /** The folder that stands for `/`. */
  readonly root: string
  /** The variables that make `node` Node 24, as the base image does. */
  readonly baseEnv: Record<string, string>
}

const read = (name: string): string => readFileSync(join(CHECKOUT, name), 'utf8')

/** With no container to mount them in, the absolute paths of the image and the chart move under a folder. */
export function relocate(text: string, root: string): string {
  return text.replace(/(?<![\w/.-])\/(?:opt\/millrace|etc\/millrace|plugins)\b/g, (path) => root + path)
}

/** A scratch folder that any user may enter. */
export function openDir(): string {
  const folder = tempDir()
  chmodSync(folder, 0o755)
  return folder
}

function instructions(): { word: string; rest: string }[] {
  const text = read('Dockerfile')
    .replace(/^#.*\n/gm, '')
    .replace(/\\\n/g, ' ')
  const [, base] = /^ARG NODE_IMAGE=(.*)$/m.exec(text)!
  const lines = text.replaceAll('${NODE_IMAGE}', base!).matchAll(/^(?!ARG )(\S+) +(.*)$/gm)
  return [...lines].map(([, word, rest]) => ({ word: word!, rest: rest! }))
}

function configure(config: ImageConfig, word: string, rest: string): ImageConfig {
  switch (word) {
    case 'FROM':
      return { ...blank(), base: rest.split(' ')[0]! }
    case 'WORKDIR':
      return { ...config, workdir: rest }
    case 'ENV': {
      const pairs = [...rest.matchAll(/(\w+)=(\S*)/g)].map(([, name, value]) => [name, value])
      return { ...config, env: { ...config.env, ...Object.fromEntries(pairs) } }
    }
    case 'USER':
      return { ...config, user: rest }
    case 'ENTRYPOINT':
    case 'CMD':
    case 'HEALTHCHECK':
      // Fails on the shell form, which would keep SIGTERM from the worker.
      return { ...config, [word.toLowerCase()]: JSON.parse(rest.replace(/^--.*? CMD /, '')) }
    default:
      if (['COPY', 'RUN', 'LABEL', 'EXPOSE'].includes(word)) return config
      throw new Error(`The tests do not know the instruction ${word}`)
  }
}

const blank = (): ImageConfig => ({ base: '', workdir: '/', env: {}, entrypoint: [], cmd: [], healthcheck: [] })

export function imageConfig(): ImageConfig {
  return instructions().reduce((config, { word, rest }) => configure(config, word, rest), blank())
}

/** Only root can become the image's user. Anyone else is no root already. */
export function asUser(user: string | undefined, command: readonly string[]): readonly string[] {
  if (!user || process.getuid?.() !== 0) return command
  const [uid, gid] = user.split(':')
  return ['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--no-new-privs', ...command]
}

/** Node 24 and its libraries, copied to where the image's user can reach them. */
async function reachableNode(): Promise<Image['baseEnv']> {
  const [node, copy] = [await program('node'), openDir()]
  const lib = join(dirname(realpathSync(node)), '../lib')
  cpSync(node, join(copy, 'bin/node'), { dereference: true })
  for (const name of readdirSync(lib).filter((each) => each.includes('.so'))) {
    cpSync(join(lib, name), join(copy, 'lib', name), { recursive: true, verbatimSymlinks: true })
  }
  // Its OpenSSL would look for a config file in the folder that it came from.
  return { PATH: [join(copy, 'bin'), dirname(node), shellEnv().PATH].join(':'), OPENSSL_CONF: '/dev/null' }
}

function copy(rest: string, stages: ReadonlyMap<string, string>, into: string): void {
  const [, stage, paths] = /^(?:--from=(\S+) )?(.*)$/.exec(rest)!
  const sources = paths!.split(' ')
  const target = resolve(into, sources.pop()!)
  for (const source of sources) {
    if (!stage && !read('.dockerignore').includes(`\n!${source}\n`)) throw new Error(`.dockerignore hides ${source}`)
    const from = join(stage ? stages.get(stage)! : CHECKOUT, source)
    const to = statSync(from).isDirectory() ? target : join(target, basename(source))
    cpSync(from, to, { recursive: true, verbatimSymlinks: true })
  }
}

/** Carries out the Dockerfile's instructions, each stage in a scratch folder. */
export async function buildImage(): Promise<Image> {
  const baseEnv = await reachableNode()
  const stages = new Map<string, string>()
  let [config, root] = [blank(), '']
  for (const { word, rest } of instructions()) {
    config = configure(config, word, rest)
    if (word === 'FROM') stages.set(rest.split(' AS ')[1] ?? '', (root = openDir()))
    const cwd = join(root, config.workdir)
    mkdirSync(cwd, { recursive: true })
    if (word === 'COPY') copy(rest, stages, cwd)
    if (word !== 'RUN') continue
    const env = { ...shellEnv(), ...baseEnv, ...config.env }
    await run(asUser(config.user, ['sh', '-c', relocate(rest, root)]), { cwd, env })
  }
  return { ...config, root, baseEnv }
}
