import { once } from 'node:events'
import { type AddressInfo, connect, createServer } from 'node:net'
import { errorKind, errorMessage } from '../../../src/api/index.ts'
import * as kafka from '../../../src/kafka/index.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { brokerAddress, uniqueName } from '../../support/kafka.ts'
import { silentLog } from '../../support/plugin.ts'
import { type Proxy, startProxy } from '../../support/proxy.ts'

const GROUP_TIMES = { sessionTimeoutMs: 20_000, heartbeatIntervalMs: 50, rebalanceTimeoutMs: 30_000 }

/** Makes clients that close when the test file ends, and keeps what they warn of and stall on. */
export class Clients {
  readonly warnings: string[] = []
  stall: string | undefined
  sockets = 0
  fetchedBytes = 0
  readonly options: kafka.ClientOptions

  constructor(options: Partial<kafka.ClientOptions> = {}) {
    this.options = {
      brokers: options.brokers ?? brokerAddress().split(','),
      clientId: 'test',
      metadataMaxAgeMs: 200,
      log: { ...silentLog, warn: (message) => this.warnings.push(message) },
      onStall: (reason) => (this.stall = reason),
      meter: {
        incoming: (bytes) => (this.fetchedBytes += bytes),
        outgoing() {},
        connections: (change) => (this.sockets += change),
      },
      ...options,
    }
  }

  admin(): kafka.Admin {
    return closing(kafka.createAdmin(this.options))
  }

  async topic(partitions = 1, config: Record<string, string> = {}, name = uniqueName('topic')): Promise<string> {
    const admin = this.admin()
    await admin.createTopic({ name, partitions, replicationFactor: -1, config })
    await admin.close()
    return name
  }

  producer(options: Partial<kafka.ProducerOptions> = {}): kafka.Producer {
    return closing(kafka.createProducer({ ...this.options, ...options }))
  }

  async produce(topic: string, values: readonly string[], partition = 0): Promise<void> {
    const producer = this.producer()
    await Promise.all(values.map((value) => producer.send({ ...record(topic, value), partition })))
    await producer.close()
  }

  consumer(topics: kafka.ConsumerOptions['topics'], options: Partial<kafka.ConsumerOptions> = {}): kafka.Consumer {
    const defaults = { group: uniqueName('group'), offsetReset: 'earliest', readCommitted: true } as const
    return closing(kafka.createConsumer({ ...this.options, ...GROUP_TIMES, ...defaults, topics, ...options }))
  }

  /** By default its leader tells every member what all members said. */
  member(group: string, options: Partial<kafka.MemberOptions> = {}): kafka.GroupMember {
    return closing(
      kafka.createGroupMember({
        ...this.options,
        ...GROUP_TIMES,
        group,
        protocolType: 'test',
        protocolName: 'roll-call',
        metadata: () => Buffer.from('here'),
        assign(members) {
          const said = Buffer.from(
            members
              .map(({ metadata }) => String(metadata))
              .sort()
              .join(),
          )
          return new Map(members.map(({ id }) => [id, said]))
        },
        ...options,
      }),
    )
  }

  log(
    topic: string,
    options: Partial<kafka.LogOptions> = {},
  ): { reader: kafka.LogReader; read(): Promise<kafka.KafkaRecord[]> } {
    const records: kafka.KafkaRecord[] = []
    const reader = closing(
      kafka.createLogReader({ ...this.options, topic, onRecord: (item) => records.push(item), ...options }),
    )
    return { reader, read: () => reader.catchUp(AbortSignal.timeout(40_000)).then(() => [...records]) }
  }

  writer(topic: string, transactionalId = topic): kafka.FencedWriter {
    return closing(kafka.createFencedWriter({ ...this.options, topic, transactionalId, transactionTimeoutMs: 30_000 }))
  }
}

function closing<T extends { close(): Promise<void> }>(client: T): T {
  onCleanUp(() => client.close())
  return client
}

export function record(topic: string, value: string, key = value): kafka.OutgoingRecord & { key: Buffer } {
  return { topic, key: Buffer.from(key), value: Buffer.from(value) }
}

export function numbered(count: number, from = 0): string[] {
  return Array.from({ length: count }, (_, index) => String(from + index))
}

export function valuesOf(records: readonly { value: Buffer | null }[]): string[] {
  return records.map(({ value }) => String(value))
}

export async function take(session: kafka.ConsumerSession, count: number): Promise<kafka.KafkaRecord[]> {
  const records: kafka.KafkaRecord[] = []
  while (records.length < count) {
    const chunk = await session.next()
    if (!chunk) throw new Error(`The session ended after ${records.length} of ${count} records`)
    records.push(...chunk.records)
  }
  return records
}

export async function ended({ ended: signal }: { ended: AbortSignal }): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort')
}

/** The kind and message of a rejection. */
export function failure(promise: Promise<unknown>): Promise<string> {
  return promise.then(
    () => 'no failure',
    (error: unknown) => `${errorKind(error)}: ${errorMessage(error)}`,
  )
}

interface Detour extends Proxy {
  /** Cuts the connection in place of the answer to the next request with this API key. */
  loseAnswerTo(apiKey: number): void
}

/** A proxy to the shared broker that puts its own port in the broker's answers, so that clients stay on it. */
export async function startDetour(): Promise<Detour> {
  const [host, port] = brokerAddress().split(':') as [string, string]
  const advertised = (at: number): string => host + String.fromCharCode(0, 0, at >> 8, at & 255)
  let doomedKey: number | undefined
  const rewriter = createServer({ noDelay: true }, (client) => {
    const broker = connect({ host, port: Number(port), noDelay: true })
    let doomed = false
    client.on('data', (chunk) => {
      if (chunk.length > 5 && chunk.readInt16BE(4) === doomedKey) [doomed, doomedKey] = [true, undefined]
      broker.write(chunk)
    })
    broker.on('data', (chunk) => {
      if (doomed) client.destroy()
      else
        client.write(
          chunk.toString('latin1').replaceAll(advertised(Number(port)), () => advertised(proxy.port)),
          'latin1',
        )
    })
    client.on('error', () => {}).on('close', () => broker.destroy())
    broker.on('error', () => {}).on('close', () => client.destroy())
  })
  await once(rewriter.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => rewriter.close())
  const proxy = await startProxy((rewriter.address() as AddressInfo).port)
  return { ...proxy, loseAnswerTo: (apiKey) => void (doomedKey = apiKey) }
}
