import { createHash } from 'node:crypto'
import type { Cluster, TopicInfo } from './cluster.ts'
import { check, Code } from './errors.ts'
import { stampOf } from './offset-stamp.ts'
import { Topics } from './topics.ts'
import type { ConsumerOptions, TopicPartition } from './types.ts'

/** The topics that a consumer wants, and how they have changed since it began. */
export class Subscription {
  readonly topics: Topics
  /** Changes when a topic comes, goes, grows or is recreated. */
  fingerprint = ''
  names: readonly string[] = []
  /** Whether a topic is awaited. */
  waiting = false
  readonly #cluster: Cluster
  readonly #wanted: ConsumerOptions['topics']
  #atFirst: Map<string, TopicInfo> | undefined

  constructor(cluster: Cluster, wanted: ConsumerOptions['topics'], onRefresh: () => void) {
    this.#cluster = cluster
    this.#wanted = wanted
    this.topics = new Topics(cluster, {
      names: () => (typeof wanted === 'function' ? null : wanted),
      onRefresh: () => {
        this.#update()
        onRefresh()
      },
    })
  }

  idOf(topic: string): string | undefined {
    const info = this.topics.known.get(topic)
    return info?.leaders.length ? info.id : undefined
  }

  /** For each topic that exists, what ties an offset to it. */
  stamps(): Map<string, string> {
    const existing = this.names.filter((topic) => this.idOf(topic))
    return new Map(existing.map((topic) => [topic, stampOf(this.topics.clusterId, this.idOf(topic)!)]))
  }

  /** Whether a partition was made after this consumer began, so that even its first record is news. */
  isNew({ topic, partition }: TopicPartition): boolean {
    const atFirst = this.#atFirst?.get(topic)
    return !atFirst?.leaders[partition] || atFirst.id !== this.idOf(topic)
  }

  #update(): void {
    const { known } = this.topics
    const wanted = this.#wanted
    const names =
      typeof wanted === 'function'
        ? [...known.keys()].filter((name) => !known.get(name)!.internal && wanted(name))
        : wanted
    for (const name of names) {
      const code = known.get(name)?.error ?? 0
      if (code !== Code.unknownTopic && code !== Code.leaderNotAvailable) check(code, `topic "${name}"`)
    }
    this.names = [...new Set(names)].sort()
    this.#atFirst ??= new Map(names.map((name) => [name, known.get(name)!]))
    const shapes = this.names.map((name) => `${name} ${this.idOf(name)} ${known.get(name)?.leaders.length}`)
    this.fingerprint = createHash('sha256').update(shapes.join()).digest('base64')
    this.#reportMissing()
  }

  #reportMissing(): void {
    const missing = this.names.filter((name) => !this.idOf(name)).map((name) => `"${name}"`)
    const { stalls } = this.#cluster
    this.waiting = missing.length > 0
    if (this.waiting)
      stalls.report(this, `Waiting for ${missing.length > 1 ? 'topics' : 'topic'} ${missing.join(', ')} to be created`)
    else if (this.names.length === 0) stalls.report(this, 'Waiting for a topic that matches the subscription')
    else stalls.clear(this)
  }
}
