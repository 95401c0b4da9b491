import assert from 'node:assert/strict'
import { type Producer, createProducer } from '../../src/kafka/index.ts'
import { onCleanUp } from '../support/cleanup.ts'
import { type GorseStandIn, type SeenRequest, startGorseStandIn } from '../support/gorse/stand-in.ts'
import { silentLog } from '../support/plugin.ts'
import { type Proxy, startProxy } from '../support/proxy.ts'
import { eventually } from '../support/wait.ts'
import { type Message, ZeebeStandIn } from '../support/zeebe/stand-in.ts'
import { type Brokers, PATIENCE_MS } from './brokers.ts'
import { type Item, type Period, type Stream, deliveryTimes } from './checker.ts'

const CORRELATION_KEYS = 5
/** How many of each are made at a tick. One broken record goes with every fourth. */
const PER_TICK = { messages: 10, feedback: 10, users: 6, jobs: 5 }
const USERS = 3
/** The Zeebe source stores each job on both. */
export const JOB_TOPICS = ['jobs-a', 'jobs-b']

class Ledger implements Stream {
  readonly sent: Item[] = []
  readonly arrived: Item[] = []

  constructor(readonly replaces = false) {}

  /** The content is an integer that a double cannot hold (promise 6). */
  make(keys?: number): Item {
    const n = this.sent.length
    const item = { n, key: keys ? `k${n % keys}` : undefined, content: String(2n ** 62n + BigInt(n)), at: Date.now() }
    this.sent.push(item)
    return item
  }

  /** How many of the items sent in a period have not arrived. */
  owed({ from, to }: Period): number {
    const recent = (items: Item[]): Item[] => items.slice(items.findLastIndex(({ at }) => at < from) + 1)
    const sent = recent(this.sent)
    const times = deliveryTimes({ sent, arrived: recent(this.arrived), replaces: this.replaces })
    return sent.filter(({ n, at }) => at <= to && !times.has(n)).length
  }
}

/** Feeds numbered records to all three connectors, and notes what their targets get. */
export class Traffic {
  readonly messages = new Ledger()
  readonly feedback = new Ledger()
  readonly users = new Ledger(true)
  /** A job arrives here when it is completed. Whether Kafka has it is seen at the end. */
  readonly jobs = new Ledger()
  readonly broken = new Ledger()
  readonly zeebe = new ZeebeStandIn({ record: false, latencyMs: 2, onMessage: (message) => this.onMessage(message) })
  /** The way to the Zeebe stand-in. */
  gateway!: Proxy
  gorse!: GorseStandIn
  private readonly producer: Producer
  private timer?: NodeJS.Timeout
  private ticks = 0
  private acknowledged: Promise<unknown> = Promise.resolve()
  private refusal?: unknown

  constructor(private readonly brokers: Brokers) {
    this.producer = createProducer({ brokers: brokers.addresses, clientId: 'traffic', log: silentLog })
  }

  async listen(): Promise<void> {
    onCleanUp(() => Promise.all([this.producer.close(), this.zeebe.close()]))
    await this.zeebe.listen()
    this.gateway = await startProxy(this.zeebe.port)
    this.gorse = await startGorseStandIn({ record: false, onWrite: (request) => this.onRows(request) })
  }

  start(tickMs: number): void {
    this.timer = setInterval(() => this.tick(), tickMs)
    onCleanUp(() => clearInterval(this.timer))
  }

  async stop(): Promise<void> {
    clearInterval(this.timer)
    await this.acknowledged
    if (this.refusal) throw this.refusal
  }

  /** Waits until all that was sent between `since` and now has arrived. Gives up only if none of it comes for a while. */
  async caughtUp(patienceMs: number, since: number): Promise<void> {
    const period = { from: since, to: Date.now() }
    const owed = (): number => Object.values(this.watched).reduce((sum, ledger) => sum + ledger.owed(period), 0)
    for (let before; (before = owed()) > 0;) {
      const most = before
      await eventually(() => assert.ok(owed() < most, `${most} records have not arrived`), patienceMs)
    }
  }

  /** Every stream, with those that end in Kafka read from there. */
  async streams(): Promise<Record<string, Stream>> {
    const stored = async (topic: string, { sent }: Ledger): Promise<[string, Stream]> => {
      const records = await eventually(() => this.brokers.kafka.readTopic(topic), PATIENCE_MS)
      const arrived = records.map(({ value, timestamp }) => ({ ...parseItem(String(value)), at: timestamp }))
      return [topic, { sent, arrived: arrived.sort((a, b) => a.at - b.at) }]
    }
    const topics = await Promise.all([
      ...JOB_TOPICS.map((topic) => stored(topic, this.jobs)),
      stored('dead', this.broken),
    ])
    return { ...this.watched, ...Object.fromEntries(topics) }
  }

  private get watched(): Record<string, Ledger> {
    const { messages, feedback, users, jobs } = this
    return { messages, feedback, users, jobs }
  }

  private tick(): void {
    for (let count = PER_TICK.messages; count > 0; count--) {
      const item = this.messages.make(CORRELATION_KEYS)
      // With no time to live, Zeebe does not hide repeats.
      this.send(
        'messages',
        item,
        `{"messageName":"m","correlationKey":"${item.key}","timeToLive":0,"variables":${itemJson(item)}}`,
      )
    }
    for (let count = PER_TICK.feedback; count > 0; count--) {
      const item = this.feedback.make()
      this.send(
        'feedback',
        item,
        `{"type":"click","uid":"u","iid":${item.content},"value":1,"comment":${itemJson(item)}}`,
      )
    }
    for (let count = PER_TICK.users; count > 0; count--) {
      const item = this.users.make(USERS)
      this.send('users', item, `{"uid":"${item.key}","comment":${itemJson(item)}}`)
    }
    for (let count = PER_TICK.jobs; count > 0; count--) this.createJob(this.jobs.make())
    if (this.ticks++ % 4 > 0) return
    const item = this.broken.make()
    this.send('feedback', item, itemJson(item).slice(0, -1))
  }

  private createJob(item: Item): void {
    this.zeebe.createJob({
      type: 'kafka',
      headers: { 'kafka-topic': JOB_TOPICS.join() },
      variables: itemJson(item),
      onComplete: () => this.jobs.arrived.push({ ...item, at: Date.now() }),
    })
  }

  private send(topic: string, { key, n }: Item, value: string): void {
    const stored = this.producer.send({
      topic,
      key: Buffer.from(key ?? String(n)),
      value: Buffer.from(value),
      headers: [],
    })
    const noted = stored.catch((error: unknown) => (this.refusal ??= error))
    this.acknowledged = this.acknowledged.then(() => noted)
  }

  private onMessage({ correlationKey, variables }: Message): void {
    this.messages.arrived.push({ ...parseItem(variables), key: correlationKey, at: Date.now() })
  }

  private onRows({ path, body }: SeenRequest): void {
    for (const row of JSON.parse(body) as Record<string, string>[]) {
      const item = { ...parseItem(row.Comment!), at: Date.now() }
      const intact = [row.FeedbackType, row.UserId, row.ItemId, row.Value].join() === `click,u,${item.content},1`
      if (path === 'users') this.users.arrived.push({ ...item, key: row.UserId })
      else this.feedback.arrived.push(intact ? item : { ...item, content: JSON.stringify(row) })
    }
  }
}

function itemJson({ n, content }: Item): string {
  return `{"n":${n},"content":${content}}`
}

/** By pattern, since `JSON.parse` would round the content. Anything else counts as invented. */
function parseItem(json: string): Pick<Item, 'n' | 'content'> {
  const [, n, content = ''] = /^\{"n":(\d+),"content":([^}]*)\}?$/.exec(json) ?? []
  return { n: Number(n), content }
}
