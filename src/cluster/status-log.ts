import { EventEmitter } from 'node:events'
import { type Logger, type Value, errorMessage, isObject } from '../api/index.ts'
import type { ClientOptions, Producer } from '../kafka/index.ts'
import type { RecordMark } from '../runtime/refusal.ts'
import type { TaskId } from '../runtime/task.ts'
import { Changes } from '../runtime/waiting.ts'
import { FollowedLog } from './followed-log.ts'
import { type JsonRecord, jsonHandler, toBytes } from './json-record.ts'

/** A status record as Kafka Connect writes it. The last three members are ours. */
export interface Status {
  readonly state: string
  readonly trace: string | null
  readonly worker_id: string
  readonly generation: number
  readonly version?: string | null
  /** The writer's id in the group. A `worker_id` outlives a restart, and two hosts may have the same one. */
  readonly member?: string
  readonly revision?: number
  readonly record?: RecordMark
}

const CONNECTOR = 'status-connector-'
const TASK = 'status-task-'
const TOPIC = /^status-topic-([^:]+):connector-(.*)$/s
/** A task's last few owners, so that a late word from an earlier one does not hide that of the present one. */
const OWNERS_KEPT = 3

/** Reads and writes the status topic. */
export class StatusLog extends EventEmitter<{ task: [key: string]; note: [key: string, value: Value] }> {
  readonly log: FollowedLog
  readonly connectors = new Map<string, Status>()
  /** Each task's statuses by different members, the latest first. */
  readonly tasks = new Map<string, Status[]>()
  /** The topics that each connector has used. */
  readonly topics = new Map<string, Set<string>>()
  /** Records on their way, each with the value that is to follow it, if any. */
  private readonly sending = new Map<string, Value | undefined>()
  private readonly changes = new Changes()
  private readonly logger: Logger

  constructor(
    client: ClientOptions,
    private readonly topic: string,
    private readonly producer: Producer,
  ) {
    super()
    this.logger = client.log
    this.log = new FollowedLog(
      client,
      topic,
      jsonHandler(client.log, (record) => this.apply(record)),
    )
  }

  putConnector(name: string, status: Status | null): void {
    this.put(CONNECTOR + name, status as Value)
  }

  putTask(key: string, status: Status | null): void {
    this.put(TASK + key, status as Value)
  }

  useTopic({ connector, task }: TaskId, name: string): void {
    if (this.topics.get(connector)?.has(name)) return
    this.noteTopic(connector, name, true)
    this.put(topicKey(name, connector), { topic: { name, connector, task, discoverTimestamp: Date.now() } })
  }

  forgetTopics(connector: string): void {
    for (const name of this.topics.get(connector) ?? []) this.put(topicKey(name, connector), null)
    this.topics.delete(connector)
  }

  /** Resolves when all that was put has been stored. */
  async flushed(signal?: AbortSignal): Promise<boolean> {
    return this.changes.until(() => this.sending.size === 0, signal)
  }

  /** While Kafka is away, only the latest value of a key waits. */
  put(key: string, value: Value): void {
    if (this.sending.has(key)) this.sending.set(key, value)
    else void this.send(key, value)
  }

  private async send(key: string, first: Value): Promise<void> {
    for (let value: Value | undefined = first; value !== undefined; value = this.sending.get(key)) {
      this.sending.set(key, undefined)
      try {
        await this.producer.send({ topic: this.topic, ...toBytes({ key, value }) })
      } catch (error) {
        this.logger.warn(`Cannot write ${key}: ${errorMessage(error)}`)
      }
    }
    this.sending.delete(key)
    this.changes.notify()
  }

  private apply({ key, value }: JsonRecord): void {
    if (key.startsWith('millrace-')) return void this.emit('note', key, value)
    const [, topic, user] = TOPIC.exec(key) ?? []
    if (topic !== undefined) return this.noteTopic(user!, topic, value !== null)
    if (value !== null && !(isObject(value) && typeof value.state === 'string')) throw new Error('it has no state')
    const status = value as Status | null
    if (key.startsWith(TASK)) this.noteTask(key.slice(TASK.length), status)
    else if (key.startsWith(CONNECTOR) && status) this.connectors.set(key.slice(CONNECTOR.length), status)
    else if (key.startsWith(CONNECTOR)) this.connectors.delete(key.slice(CONNECTOR.length))
  }

  private noteTask(key: string, status: Status | null): void {
    const others = (this.tasks.get(key) ?? []).filter(({ member }) => member !== status?.member)
    if (status) this.tasks.set(key, [status, ...others].slice(0, OWNERS_KEPT))
    else this.tasks.delete(key)
    this.emit('task', key)
  }

  private noteTopic(connector: string, topic: string, used: boolean): void {
    const topics = this.topics.get(connector) ?? new Set()
    if (used) topics.add(topic)
    else topics.delete(topic)
    if (topics.size > 0) this.topics.set(connector, topics)
    else this.topics.delete(connector)
  }
}

function topicKey(topic: string, connector: string): string {
  return `status-topic-${topic}:connector-${connector}`
}
