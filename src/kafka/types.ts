import type { ConnectionOptions } from 'node:tls'
import type { Logger, RawHeader } from '../api/index.ts'

/*
 * What the rest of Millrace sees of Kafka. Errors use the plugin API's kinds: a RetriableError means that Kafka is
 * away, a RecordError that it will never take this record, and a ConfigError that a setting or an ACL must change.
 */

export type Sasl =
  | { mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512'; username: string; password: string }
  | { mechanism: 'oauthbearer'; token(): Promise<{ value: string; extensions?: Record<string, string> }> }

export interface ClientOptions {
  brokers: readonly string[]
  clientId: string
  ssl?: ConnectionOptions
  sasl?: Sasl
  requestTimeoutMs?: number
  /** How often new topics, partitions and leaders are looked for. */
  metadataMaxAgeMs?: number
  log: Logger
  /** Told why a client that retries by itself is not getting through, and told without a reason once it does. */
  onStall?(this: void, reason?: string): void
  /** Told of bytes fetched and produced, and of connections opened (1) and closed (-1). */
  meter?: { incoming(bytes: number): void; outgoing(bytes: number): void; connections(change: number): void }
}

export interface TopicPartition {
  topic: string
  partition: number
}

export interface PartitionOffset extends TopicPartition {
  offset: number
  metadata?: string
}

export interface KafkaRecord extends TopicPartition {
  offset: number
  /** -1 if the record has none. */
  timestamp: number
  key: Buffer | null
  value: Buffer | null
  headers: readonly RawHeader[]
}

export interface OutgoingRecord {
  topic: string
  /** By default: Java's partitioner for a key, and a sticky choice without one. */
  partition?: number
  timestamp?: number
  key: Buffer | null
  value: Buffer | null
  headers?: readonly RawHeader[]
}

interface Client {
  /** Prompt in every state: rejects what is pending, and leaves no socket or timer. */
  close(): Promise<void>
}

export interface TopicSpec {
  name: string
  /** -1 stands for the broker's default. */
  partitions: number
  replicationFactor: number
  config?: Record<string, string>
}

/** Calls retry for a few seconds at most, then reject with a RetriableError. */
export interface Admin extends Client {
  clusterId(): Promise<string>
  /** Undefined if there is no such topic. */
  partitionCount(topic: string): Promise<number | undefined>
  /** Undefined if ACLs forbid reading it. */
  topicConfig(topic: string): Promise<Record<string, string> | undefined>
  /** Resolves once the topic is usable; false if it was there already. */
  createTopic(spec: TopicSpec): Promise<boolean>
  /** Undefined if the group has no members. */
  describeGroup(group: string): Promise<{ protocolType: string; members: number } | undefined>
  groupOffsets(group: string): Promise<PartitionOffset[]>
  /** These three need the group to be empty. */
  setGroupOffsets(group: string, offsets: readonly PartitionOffset[]): Promise<void>
  deleteGroupOffsets(group: string, partitions: readonly TopicPartition[]): Promise<void>
  deleteGroup(group: string): Promise<void>
}

export type Compression = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd'

export interface ProducerOptions extends ClientOptions {
  compression?: Compression
  maxRequestBytes?: number
  batchBytes?: number
  lingerMs?: number
}

/** Idempotent, with acks from all replicas. */
export interface Producer extends Client {
  /**
   * Resolves with the offset once stored, retrying for as long as Kafka is away. Records of a partition keep the order
   * of the calls. A record that Kafka refuses (too large; a topic that is illegal, or missing and not auto-created)
   * rejects alone, with a RecordError.
   */
  send(record: OutgoingRecord): Promise<number>
}

/** Whether this member can be sure that the group has not given its work to another. */
export interface Lease {
  readonly held: boolean
  /** Resolves when the lease is held, or when the signal aborts. */
  whenHeld(signal: AbortSignal): Promise<void>
}

interface GroupOptions extends ClientOptions {
  group: string
  sessionTimeoutMs: number
  heartbeatIntervalMs: number
  rebalanceTimeoutMs: number
}

export interface MemberOptions extends GroupOptions {
  protocolType: string
  protocolName: string
  /** Asked for at each join. */
  metadata(): Buffer | Promise<Buffer>
  /** Runs on the leader: each member's assignment, by member id. */
  assign(members: readonly { id: string; metadata: Buffer }[]): Map<string, Buffer> | Promise<Map<string, Buffer>>
  /** Told when the group has dropped this member, before it joins again as a new one. */
  onEvicted?(this: void): void
}

export interface Generation {
  readonly id: number
  readonly memberId: string
  readonly isLeader: boolean
  readonly assignment: Buffer
  /** Aborts when the group rebalances, drops this member, or `rejoin` is called. */
  readonly ended: AbortSignal
}

export interface GroupMember extends Client {
  /** Spans generations: it stays held through a rebalance, as long as heartbeats are answered. */
  readonly lease: Lease
  /**
   * Joins, retrying for as long as Kafka is away. Call it again once the generation has ended and its work is wound
   * up; heartbeats go on meanwhile. Rejects with a ConfigError if the group's members speak another protocol.
   */
  join(): Promise<Generation>
  /** Ends the generation, or the one that is being joined. Starts a rebalance if the metadata has changed. */
  rejoin(): void
  /** Leaves the group if Kafka answers within a second or so, then disconnects. */
  close(): Promise<void>
}

export interface ConsumerOptions extends GroupOptions {
  /** A list, or a test of every topic's name. New topics and partitions end the session. */
  topics: readonly string[] | ((topic: string) => boolean)
  /** Applies with no committed offset, and when the position is out of range. */
  offsetReset: 'earliest' | 'latest' | 'none'
  readCommitted: boolean
  fetchMaxBytes?: number
  partitionMaxBytes?: number
  fetchMaxWaitMs?: number
  fetchMinBytes?: number
}

/** Consecutive records of one partition: a few hundred kilobytes at most, unless one record is larger. */
export interface Chunk extends TopicPartition {
  /** Can be empty, when only markers or aborted records were read. */
  records: KafkaRecord[]
  nextOffset: number
  /** Set when the position was out of range, so that this chunk does not follow on from the last. */
  reset?: boolean
}

/** One generation of a consumer group. */
export interface ConsumerSession {
  /** Where reading starts, with the metadata that was committed there. */
  readonly partitions: readonly PartitionOffset[]
  readonly ended: AbortSignal
  /** Waits for records; undefined once the session has ended. Fetches ahead by a bounded number of bytes. */
  next(): Promise<Chunk | undefined>
  /** The end of a partition as last seen. Kept fresh even while `next` is not being called. */
  endOffset(partition: TopicPartition): number | undefined
  /** Works until the next `join`. Retries while Kafka is away; false if the generation is too old to commit. */
  commit(offsets: readonly PartitionOffset[]): Promise<boolean>
  /** Stops reading and aborts `ended`, without leaving the group. */
  end(): void
}

/** A member of a consumer group that Java's consumers and tools can share. */
export interface Consumer extends Client {
  readonly lease: Lease
  join(): Promise<ConsumerSession>
}

export interface LogOptions extends ClientOptions {
  topic: string
  /** Gets every committed record from the beginning, in each partition's order. */
  onRecord(this: void, record: KafkaRecord): void
  /** For a topic of one partition: the next offset to read, which also passes over gaps and transaction markers. */
  onProgress?(this: void, nextOffset: number): void
}

/** Follows a compacted topic from its creation on, retrying for as long as Kafka is away. */
export interface LogReader extends Client {
  /**
   * Resolves once all that was committed before this call has gone to `onRecord`. Concurrent calls share requests.
   * Rejects with a RetriableError when the signal aborts.
   */
  catchUp(signal: AbortSignal): Promise<void>
}

export interface FencedWriterOptions extends ClientOptions {
  topic: string
  transactionalId: string
  transactionTimeoutMs: number
}

/** Writes to partition 0 in transactions, under an id that other writers compete for. Calls do not retry for long. */
export interface FencedWriter extends Client {
  /** Takes the id, which fences its holder and settles any transaction that was left open. */
  claim(): Promise<void>
  /** Rejects as `claim` would, but fences nobody. */
  probe(): Promise<void>
  /** One transaction. Rejects only if nothing was stored. After any outcome but `committed`, claim again. */
  write(
    records: readonly { key: Buffer; value: Buffer | null; headers?: readonly RawHeader[] }[],
  ): Promise<'committed' | 'fenced' | 'unknown'>
}

export type BrowserOptions = ClientOptions & Pick<ConsumerOptions, 'topics' | 'readCommitted'>

/** A partition's offsets, from `start` up to but not including `end`. */
export interface Extent extends TopicPartition {
  /** Differs if the topic was deleted and created again. */
  topicId: string
  start: number
  end: number
}

/** Looks into topics without joining a group. Calls retry for a few seconds at most. */
export interface Browser extends Client {
  /** Of the topics that exist. Call it first. */
  extents(): Promise<Extent[]>
  /** The first offset at or after a time; the end if there is none. */
  offsetsAt(extents: readonly Extent[], time: number): Promise<PartitionOffset[]>
  /** One read at a time. */
  read(extent: Extent): AsyncGenerator<KafkaRecord>
}
