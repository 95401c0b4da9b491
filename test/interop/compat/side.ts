import { setTimeout as sleep } from 'node:timers/promises'
import type supertest from 'supertest'
import { parseJson } from '../../../src/api/index.ts'
import { uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import type { ConnectorStatus } from '../../support/worker.ts'

export interface Request {
  /** Method and path, as in `GET /connectors`. */
  readonly line: string
  /** Text is sent as it is. */
  readonly body?: unknown
  readonly headers?: Record<string, string>
}

export interface Answer {
  status: number
  headers: Record<string, string>
  /** Parsed if it is JSON. */
  body: ReturnType<typeof JSON.parse>
}

const BUSY = /rebalance is expected|conflicting operation|stale configuration/

/**
 * A worker of either kind. Two workers on one broker cannot share names, so `$ID` in a request stands for a word of
 * this side's own. Answers have `$ID` put back, and `$WORKER` for the address.
 */
export class Side {
  constructor(
    private readonly worker: { url: string; api: ReturnType<typeof supertest> },
    readonly id = uniqueName('id'),
  ) {}

  /** Asks again while a Java worker says that it is rebalancing, as clients do. */
  async send(request: Request): Promise<Answer> {
    for (;;) {
      const answer = await this.sendOnce(request)
      if (answer.status < 409 || !BUSY.test(answer.body?.message)) return answer
      await sleep(50)
    }
  }

  /** Like `send`, but throws unless it succeeds. */
  async ok(line: string, body?: unknown): Promise<Answer['body']> {
    const answer = await this.send({ line, body })
    if (answer.status >= 300) throw new Error(`${line} answered ${answer.status}: ${JSON.stringify(answer.body)}`)
    return answer.body
  }

  /** Waits for the connector's state and then its tasks', as in `RUNNING FAILED FAILED`. */
  reach(name: string, states: string): Promise<ConnectorStatus> {
    return eventually(async () => {
      const status: ConnectorStatus = await this.ok(`GET /connectors/${name}/status`)
      const now = [status.connector, ...status.tasks].map(({ state }) => state).join(' ')
      if (now !== states) throw new Error(`${name} is not ${states}: ${JSON.stringify(status)}`)
      return status
    })
  }

  private async sendOnce({ line, body, headers = {} }: Request): Promise<Answer> {
    const [method, path] = line.replaceAll('$ID', this.id).split(' ')
    const text = typeof body === 'string' ? body : JSON.stringify(body)
    const response = await this.worker.api[method!.toLowerCase() as 'get'](path!)
      .set({ ...(body !== undefined && { 'content-type': 'application/json' }), ...headers })
      .responseType('blob')
      .send(text?.replaceAll('$ID', this.id))
    const general = (own: string): string =>
      own.replaceAll(this.id, () => '$ID').replaceAll(new URL(this.worker.url).host, () => '$WORKER')
    const answered = Buffer.isBuffer(response.body) ? general(response.body.toString()) : ''
    return {
      status: response.status,
      headers: JSON.parse(general(JSON.stringify(response.headers))),
      body: answered && response.type === 'application/json' ? parseJson(answered) : answered,
    }
  }
}
