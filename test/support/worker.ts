import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { escapeKey, escapeValue } from 'properties-file/escape'
import supertest from 'supertest'
import { spawnTethered, type Tethered } from '../../src/dev/tether.ts'
import { onCleanUp, tempDir } from './cleanup.ts'
import { brokerAddress, uniqueName } from './kafka.ts'
import { eventually, freePort } from './wait.ts'

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

/** An undefined value removes one of the harness's defaults. */
type Properties = Record<string, string | undefined>

interface Options {
  env?: Record<string, string>
}

interface State {
  state: string
  worker_id: string
  trace?: string
}

export interface ConnectorStatus {
  name: string
  type: string
  connector: State
  tasks: (State & { id: number })[]
}

export interface Cli extends Tethered {
  /** All that it has written to stdout and stderr. */
  logs(this: void): string
}

export interface WorkerProcess extends Cli {
  readonly url: string
  /** Pass these to `startWorker` to start it again; leave out `listeners` for a second worker of its cluster. */
  readonly properties: Record<string, string>
}

export interface TestWorker extends WorkerProcess {
  readonly api: ReturnType<typeof supertest>
  /** Creates or updates a connector, and throws unless that is accepted. */
  put(name: string, config: Record<string, unknown>): Promise<supertest.Response>
  status(name: string): Promise<ConnectorStatus>
  /** Waits until the connector has tasks and all are in this state, or for STOPPED until it has none. */
  waitForState(name: string, state: string, timeoutMs?: number): Promise<ConnectorStatus>
  /** The text of /metrics. */
  metrics(): Promise<string>
}

/** Runs the built `millrace` command. It is stopped when the test file ends. */
export function spawnCli(args: readonly string[], { env }: Options = {}): Cli {
  const cli = spawnTethered([process.execPath, CLI, ...args], { output: 'pipe', env: { ...process.env, ...env } })
  let output = ''
  for (const stream of [cli.child.stdout!, cli.child.stderr!]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text))
  }
  onCleanUp(() => cli.stop(3000))
  return { ...cli, logs: () => output }
}

export function writeProperties(properties: Record<string, string>): string {
  const file = join(tempDir(), 'worker.properties')
  const lines = Object.entries(properties).map(([key, value]) => `${escapeKey(key)}=${escapeValue(value)}\n`)
  writeFileSync(file, lines.join(''))
  return file
}

/** Starts a worker without waiting for it, for tests of a start that fails. */
export async function spawnWorker(overrides: Properties = {}, options?: Options): Promise<WorkerProcess> {
  const url = overrides.listeners?.split(',')[0] ?? `http://127.0.0.1:${await freePort()}`
  const all: Properties = {
    'bootstrap.servers': 'bootstrap.servers' in overrides ? undefined : brokerAddress(),
    'group.id': uniqueName('cluster'),
    'offset.storage.partitions': '2',
    'status.storage.partitions': '1',
    ...overrides,
    listeners: overrides.listeners ?? url,
  }
  const properties = JSON.parse(JSON.stringify(all)) as Record<string, string>
  return { ...spawnCli(['start', writeProperties(properties)], options), url, properties }
}

/** Starts a worker, by default in a cluster of its own, and waits until it is healthy. */
export async function startWorker(overrides?: Properties, options?: Options): Promise<TestWorker> {
  const worker = await spawnWorker(overrides, options)
  const api = supertest(worker.url)
  const path = (name: string): string => `/connectors/${encodeURIComponent(name)}`
  const status = async (name: string): Promise<ConnectorStatus> => succeeded(await api.get(`${path(name)}/status`)).body
  await untilHealthy(worker, api)
  return {
    ...worker,
    api,
    status,
    put: async (name, config) => succeeded(await api.put(`${path(name)}/config`).send(config)),
    metrics: async () => succeeded(await api.get('/metrics')).text,
    waitForState: (name, state, timeoutMs) =>
      eventually(async () => {
        const now = await status(name)
        if (!isIn(state, now)) throw new Error(`${name} is not ${state}: ${JSON.stringify(now)}`)
        return now
      }, timeoutMs),
  }
}

async function untilHealthy({ child, logs }: Cli, api: TestWorker['api']): Promise<void> {
  const hasExited = (): boolean => child.exitCode !== null || child.signalCode !== null
  try {
    await eventually(async () => hasExited() || succeeded(await api.get('/health')), 45_000)
  } catch (cause) {
    throw new Error(`The worker did not become healthy:\n${logs()}`, { cause })
  }
  if (hasExited()) throw new Error(`The worker exited with code ${child.exitCode}:\n${logs()}`)
}

function isIn(state: string, { connector, tasks }: ConnectorStatus): boolean {
  if (state === 'STOPPED') return connector.state === state && tasks.length === 0
  return tasks.length > 0 && tasks.every((task) => task.state === state)
}

function succeeded(response: supertest.Response): supertest.Response {
  if (!response.ok) throw new Error(`${response.request.url} answered ${response.status}: ${response.text}`)
  return response
}
