import { execFile, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { ConfigError } from '../api/index.ts'

const MIN_JAVA = 17
const BUILD_CLASSPATH = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath'
const PROGRESS_EVERY = 25

interface ResolveOptions {
  /** `group:artifact`, where either part may be `*`. */
  exclusions?: readonly string[]
  log?(this: void, message: string): void
  signal?: AbortSignal
}

export function cacheDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'millrace')
}

/** The `java` command to run: JAVA_HOME's, as for Maven, or else the one on the path. */
export async function findJava(): Promise<string> {
  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', 'java') : 'java'
  const banner = await promisify(execFile)(java, ['-version']).catch(() => undefined)
  const version = /version "(?:1\.)?(\d+)/.exec(banner?.stderr ?? '')?.[1]
  if (Number(version) >= MIN_JAVA) return java
  throw new ConfigError(
    `The embedded Kafka needs Java ${MIN_JAVA} or later, and "${java}" ${version ? `is Java ${version}` : 'was not found'}. ` +
      'Install it with "apt install default-jdk-headless" or "brew install openjdk", or point JAVA_HOME at it.',
  )
}

/** The class path of `group:artifact:version` coordinates and their dependencies. Maven runs only the first time. */
export async function resolveClassPath(coordinates: readonly string[], options: ResolveOptions = {}): Promise<string> {
  const pom = pomFor(coordinates, options.exclusions ?? [])
  const file = join(cacheDir(), `${createHash('sha256').update(pom).digest('hex').slice(0, 16)}.classpath`)
  const cached = await readFile(file, 'utf8').catch(() => undefined)
  if (cached?.split(delimiter).every((jar) => existsSync(jar))) return cached

  await findJava()
  options.log?.(`Fetching ${coordinates.join(', ')} with Maven (first run only)`)
  await mkdir(cacheDir(), { recursive: true })
  const scratch = await mkdtemp(join(cacheDir(), 'resolve-'))
  try {
    await writeFile(join(scratch, 'pom.xml'), pom)
    await runMaven(scratch, options)
    // A rename, so that a second process sees the whole file or none.
    await rename(join(scratch, 'classpath'), file)
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
  return readFile(file, 'utf8')
}

async function runMaven(cwd: string, { log, signal }: ResolveOptions): Promise<void> {
  // -U, or Maven would remember a failed download for a day.
  const args = ['-B', '-U', BUILD_CLASSPATH, '-Dmdep.outputFile=classpath']
  const maven = spawn('mvn', args, { cwd, signal, stdio: ['ignore', 'pipe', 'ignore'] })
  let firstError: string | undefined
  let files = 0
  createInterface(maven.stdout).on('line', (line) => {
    firstError ??= /\[ERROR\] (.+)/.exec(line)?.[1]
    if (line.includes('Downloaded from') && ++files % PROGRESS_EVERY === 0) log?.(`Fetched ${files} files so far`)
  })
  const [code] = await once(maven, 'close').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error
    throw new ConfigError(
      'The embedded Kafka is fetched with Maven, and "mvn" was not found. ' +
        'Install it with "apt install maven" or "brew install maven".',
    )
  })
  if (code !== 0) throw new ConfigError(`Maven failed: ${firstError ?? `exit code ${code}`}`)
}

function pomFor(coordinates: readonly string[], exclusions: readonly string[]): string {
  const excluded = exclusions.map((name) => `<exclusion>${elements(name)}</exclusion>`).join('')
  const dependencies = coordinates.map(
    (name) => `<dependency>${elements(name)}<exclusions>${excluded}</exclusions></dependency>`,
  )
  return `<project><modelVersion>4.0.0</modelVersion>${elements('millrace:classpath:1')}
<dependencies>${dependencies.join('\n')}</dependencies></project>`
}

function elements(coordinate: string): string {
  const tags = ['groupId', 'artifactId', 'version', 'classifier']
  return coordinate
    .split(':')
    .map((part, index) => `<${tags[index]}>${part}</${tags[index]}>`)
    .join('')
}
