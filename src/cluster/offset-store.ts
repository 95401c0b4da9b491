import type { WorkerSettings } from '../config/worker-settings.ts'
import type { Admin, ClientOptions, Producer } from '../kafka/index.ts'
import { markKey } from '../runtime/source/marks.ts'
import type { SourceOffsets } from '../runtime/task.ts'
import { ensureTopic, topicOf } from './internal-topics.ts'
import { OffsetLog, type StoredOffset } from './offset-log.ts'

interface OpenOffsets extends SourceOffsets {
  all(): StoredOffset[]
}

/** Source offsets, in the worker's topic and in connectors' own. A topic is read only once somebody needs it. */
export class OffsetStore {
  private readonly logs = new Map<string, OffsetLog>()
  private closed = false

  constructor(
    private readonly client: ClientOptions,
    private readonly settings: WorkerSettings,
    private readonly admin: Admin,
    private readonly producer: Producer,
  ) {}

  /** As in Java, a connector's own topic is read first, and both are written. */
  async open(connector: string, ownTopic: string | undefined, signal?: AbortSignal): Promise<OpenOffsets> {
    const shared = topicOf(this.settings, 'offset')
    if (ownTopic && !this.logs.has(ownTopic)) await ensureTopic(this.admin, this.settings, 'offset', ownTopic)
    const logs = [...new Set([ownTopic ?? shared, shared])].map((topic) => this.follow(topic))
    await Promise.all(logs.map(({ log }) => log.catchUp(signal)))
    const find = (key: string): StoredOffset | undefined =>
      logs.map((log) => log.of(connector)?.get(key)).find((stored) => stored?.offset)
    return {
      get: (partition) => find(markKey(partition))?.offset ?? undefined,
      async put(partition, offset) {
        await Promise.all(logs.map((log) => log.put(connector, partition, offset)))
      },
      all: () =>
        [...new Set(logs.flatMap((log) => [...(log.of(connector)?.keys() ?? [])]))]
          .flatMap((key) => find(key) ?? [])
          .map(({ partition, offset }) => ({ partition, offset })),
    }
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...this.logs.values()].map(({ log }) => log.close()))
  }

  private follow(topic: string): OffsetLog {
    if (this.closed) throw new Error('The worker is shutting down')
    if (!this.logs.has(topic)) this.logs.set(topic, new OffsetLog(this.client, topic, this.producer))
    return this.logs.get(topic)!
  }
}
