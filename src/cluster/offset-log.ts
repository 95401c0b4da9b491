import { type SourceMark, isObject, parseJson, stringifyJson } from '../api/index.ts'
import type { ClientOptions, Producer } from '../kafka/index.ts'
import { markKey } from '../runtime/source/marks.ts'
import { FollowedLog } from './followed-log.ts'
import { type JsonRecord, jsonHandler, toBytes } from './json-record.ts'

export interface StoredOffset {
  readonly partition: SourceMark
  readonly offset: SourceMark | null
}

class Entry implements StoredOffset {
  constructor(
    /** Java matches keys byte for byte, so we go on writing the one that it wrote. */
    readonly key: string,
    readonly offset: SourceMark | null,
  ) {}

  /** Not kept, since there may be millions of entries and only a listing asks for it. */
  get partition(): SourceMark {
    return (parseJson(this.key) as [string, SourceMark])[1]
  }
}

/** Reads and writes one topic of source offsets, whose keys are `["<connector>",{<partition>}]`. */
export class OffsetLog {
  readonly log: FollowedLog
  private readonly connectors = new Map<string, Map<string, Entry>>()

  constructor(
    client: ClientOptions,
    private readonly topic: string,
    private readonly producer: Producer,
  ) {
    this.log = new FollowedLog(
      client,
      topic,
      jsonHandler(client.log, (record) => this.apply(record)),
    )
  }

  /** Deleted offsets are there too, as null. */
  of(connector: string): ReadonlyMap<string, StoredOffset> | undefined {
    return this.connectors.get(connector)
  }

  async put(connector: string, partition: SourceMark, offset: SourceMark | null): Promise<void> {
    const key = this.connectors.get(connector)?.get(markKey(partition))?.key ?? newKey(connector, partition)
    await this.producer.send({ topic: this.topic, ...toBytes({ key, value: offset }) })
  }

  private apply({ key, value }: JsonRecord): void {
    const parsed = parseJson(key)
    const [connector, partition] = Array.isArray(parsed) ? parsed : []
    if (partition === null) return
    if (typeof connector !== 'string' || !isObject(partition) || (value !== null && !isObject(value))) {
      throw new Error('it is not a source offset')
    }
    if (!this.connectors.has(connector)) this.connectors.set(connector, new Map())
    this.connectors.get(connector)!.set(markKey(partition as SourceMark), new Entry(key, value as SourceMark | null))
  }
}

/** Orders the members as a small Java HashMap does, since that is how Java's REST API and most connectors ask. */
function newKey(connector: string, partition: SourceMark): string {
  const bucket = (name: string): number => {
    const hash = name.split('').reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0)
    return (hash ^ (hash >>> 16)) & 15
  }
  const members = Object.entries(partition).sort(([a], [b]) => bucket(a) - bucket(b))
  return stringifyJson([connector, Object.fromEntries(members)])
}
