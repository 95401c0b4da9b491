import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'

export interface Sample {
  readonly rss: number
  /** Live bytes, without compiled code. */
  readonly heap: number
  readonly buffers: number
  readonly timers: number
  /** Open sockets and files. */
  readonly descriptors: number
}

export interface ProbedWorker extends TestWorker {
  sample(): Promise<Sample>
}

export async function startProbedWorker(properties: Record<string, string>, timers = false): Promise<ProbedWorker> {
  const NODE_OPTIONS = `--expose-gc --import ${new URL('probe.js', import.meta.url).href}`
  const worker = await startWorker(properties, { env: { NODE_OPTIONS, PROBE_TIMERS: timers ? 'yes' : '' } })
  async function sample(): Promise<Sample> {
    const from = worker.logs().length
    worker.child.kill('SIGUSR2')
    return eventually(() => JSON.parse(/^probe (.*)\n/m.exec(worker.logs().slice(from))![1]!) as Sample)
  }
  return { ...worker, sample }
}

export function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MB`
}
