import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { type SinkRecord, type SourceRecord, type Value, parseJson, stringifyJson } from '../../src/api/index.ts'
import { onCleanUp } from './cleanup.ts'

/** The `plugin.path` that holds test.HttpSinkConnector and test.HttpSourceConnector. */
export const TEST_PLUGINS = fileURLToPath(new URL('plugins', import.meta.url))

interface Sender {
  connector: string
  task: number
  pid: number
  secret?: string
}

type Collected = SinkRecord & Sender & { at: number }

/** Nothing stores the batch. 400 is a RecordError, 503 retriable, 500 an unknown outcome, and the rest fail the task. */
type Answer = { status: number; text: string } | undefined | void

export interface Collector {
  /** What the HTTP sink has stored. */
  readonly records: Collected[]
  /** What the HTTP source's first task is to send. Push to it. */
  readonly outbox: SourceRecord[]
  /** Set it to delay or refuse the sink's writes. */
  onWrite?(records: Collected[]): Answer | Promise<Answer>
  sinkConfig(topics: string, extra?: Record<string, string>): Record<string, string>
  sourceConfig(extra?: Record<string, string>): Record<string, string>
  values(): Value[]
  close(): Promise<void>
}

/** The other end of the test plugins. */
export async function startCollector(): Promise<Collector> {
  const handle = async (path: string | undefined, body: string): Promise<Answer & object> => {
    const { from, records, next } = parseJson(body) as unknown as { from: Sender; records: SinkRecord[]; next: number }
    if (path === '/poll') {
      const due = from.task === 0 ? collector.outbox.slice(next, next + 500) : []
      return { status: 200, text: stringifyJson(due as unknown as Value) }
    }
    const batch = records.map((record) => ({ ...record, ...from, at: Date.now() }))
    const refusal = await collector.onWrite?.(batch)
    if (!refusal) collector.records.push(...batch)
    return refusal || { status: 200, text: '{}' }
  }
  const server = createServer((request, response) => {
    text(request)
      .then((body) => handle(request.url, body))
      .then((answer) => response.writeHead(answer.status).end(answer.text))
      .catch(() => response.destroy())
  })
  server.keepAliveTimeout = 0
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = { 'http.url': `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
  const collector: Collector = {
    records: [],
    outbox: [],
    sinkConfig: (topics, extra) => ({ 'connector.class': 'test.HttpSinkConnector', topics, ...url, ...extra }),
    sourceConfig: (extra) => ({ 'connector.class': 'test.HttpSourceConnector', ...url, ...extra }),
    values: () => collector.records.map((record) => record.value),
    async close() {
      server.closeAllConnections()
      if (server.listening) await once(server.close(), 'close')
    },
  }
  onCleanUp(() => collector.close())
  return collector
}
