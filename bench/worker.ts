import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { eventually } from '../test/support/wait.ts'
import type { Cli } from '../test/support/worker.ts'

export type Config = Readonly<Record<string, string>>

const PATIENCE_MS = 180_000

/** A worker of either side, as its REST API shows it. */
export class Worker {
  readonly spawnedAt = performance.now()

  constructor(
    readonly process: Cli,
    readonly url: string,
  ) {}

  get pid(): number {
    return this.process.pid
  }

  /** Gives the body of a successful answer. */
  async call(path: string, method = 'GET', body?: object): Promise<string> {
    const sent = request(this.url + path, { method, headers: body && { 'content-type': 'application/json' } })
    const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [IncomingMessage]
    const answer = await text(response)
    if (response.statusCode! >= 300) throw new Error(`${method} ${path} gave ${response.statusCode}: ${answer}`)
    return answer
  }

  /** Gives the milliseconds since it was spawned. */
  async untilHealthy(): Promise<number> {
    while (!(await this.call('/health').catch(() => undefined))) {
      if (this.process.child.exitCode !== null || performance.now() > this.spawnedAt + PATIENCE_MS) {
        throw new Error(`The worker did not start:\n${this.process.logs()}`)
      }
      await sleep(10)
    }
    return performance.now() - this.spawnedAt
  }

  /** Tries again, since Java refuses changes during a rebalance. */
  async put(name: string, config: Config): Promise<void> {
    await eventually(() => this.call(`/connectors/${name}/config`, 'PUT', config))
  }

  async delete(name: string): Promise<void> {
    await eventually(() => this.call(`/connectors/${name}`, 'DELETE'))
  }

  /** Waits for something that the worker is to bring about, and shows its log if that does not come. */
  async expect<T>(what: string, promise: Promise<T>): Promise<T> {
    const watching = new AbortController()
    const late = sleep(PATIENCE_MS, undefined, { signal: watching.signal })
    const failed = Promise.race([late, this.process.exited]).then(() => {
      throw new Error(`Waited in vain for ${what}. The worker's log ends:\n${this.process.logs().slice(-3000)}`)
    })
    return Promise.race([promise, failed]).finally(() => watching.abort())
  }
}
