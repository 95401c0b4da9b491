import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { cacheDir } from '../../../src/dev/maven.ts'
import { type Tethered, spawnTethered } from '../../../src/dev/tether.ts'
import { onCleanUp, tempDir } from '../cleanup.ts'
import { eventually, freePort } from '../wait.ts'
import { GorseApi, type GorseOptions } from './api.ts'

const SOURCE = fileURLToPath(new URL('.', import.meta.url))

// On import, since the first build would overrun the time limit of a test or a hook.
const program = await build()

interface RealGorse {
  readonly api: GorseApi
  /** The connector settings that point at it. */
  readonly config: Record<string, string>
  stop(): Promise<unknown>
  /** Starts it again, on the same port and data. */
  start(): Promise<void>
}

/** Starts Gorse's own REST layer on SQLite. Needs Go and a C compiler. It is stopped when the test file ends. */
export async function startGorse({ apiKey = 'api_key', autoInsert = true }: GorseOptions = {}): Promise<RealGorse> {
  const port = await freePort()
  const flags = [`-dir=${tempDir()}`, `-port=${port}`, `-api-key=${apiKey}`, `-auto-insert=${autoInsert}`]
  const api = new GorseApi(`http://127.0.0.1:${port}`, apiKey)
  let server: Tethered | undefined

  const start = async (): Promise<void> => {
    server = spawnTethered([program, ...flags], { output: 'pipe' })
    let log = ''
    for (const stream of [server.child.stdout!, server.child.stderr!]) {
      stream.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-4000)))
    }
    await eventually(() => api.get('health/ready')).catch((cause: unknown) => {
      throw new Error(`Gorse did not start:\n${log}`, { cause })
    })
  }
  const stop = async (): Promise<unknown> => server?.kill()
  onCleanUp(stop)
  await start()
  return { api, config: api.config, start, stop }
}

/** Builds once for each version of the sources, which takes minutes. */
async function build(): Promise<string> {
  const sources = await Promise.all(['main.go', 'go.mod', 'go.sum'].map((name) => readFile(join(SOURCE, name))))
  const version = createHash('sha256').update(Buffer.concat(sources)).digest('hex').slice(0, 16)
  const built = join(cacheDir(), `gorse-api-${version}`)
  if (existsSync(built)) return built
  await mkdir(cacheDir(), { recursive: true })
  const partial = `${built}.${process.pid}`
  try {
    const env = { ...process.env, CGO_ENABLED: '1' }
    await promisify(execFile)('go', ['build', '-buildvcs=false', '-o', partial, '.'], { cwd: SOURCE, env })
  } catch (cause) {
    throw new Error('Could not build Gorse, which needs Go 1.26 and a C compiler', { cause })
  }
  await rename(partial, built)
  return built
}
