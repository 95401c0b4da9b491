import {
  array,
  boolean,
  bytes,
  byTopic,
  compact,
  compactString,
  fixed,
  int16,
  int32,
  int64,
  int8,
  nullableArray,
  nullableString,
  string,
  struct,
  tags,
  uuid,
} from './wire.ts'
import type { Struct, Type } from './wire.ts'

/* Each request that we send, in one version that Kafka 3 and 4 both speak. */

export interface Api<Request, Response> {
  name: string
  key: number
  version: number
  request: Type<Request>
  response: Type<Response>
}

function api<Q extends Record<string, Type<unknown>>, R extends Record<string, Type<unknown>>>(
  name: string,
  key: number,
  version: number,
  request: Q,
  response: R,
): Api<Struct<Q>, Struct<R>> {
  return { name, key, version, request: struct(request), response: struct(response) }
}

const throttleMs = int32
const error = int16
const partition = int32
const none = fixed(nullableString, null)
const asClient = fixed(int32, -1)
const partitionErrors = byTopic(struct({ partition, error }))
const producer = { producerId: int64, producerEpoch: int16 }
const member = { group: string, generation: int32, memberId: string, instanceId: none }

export const ApiVersions = api(
  'ApiVersions',
  18,
  0,
  {},
  { error, apis: array(struct({ key: int16, min: int16, max: int16 })) },
)

// The first version with topic ids, which tell a recreated topic from its namesake.
export const Metadata = api(
  'Metadata',
  3,
  10,
  {
    headerTags: tags,
    topics: nullableArray(struct({ id: fixed(uuid, '0'.repeat(32)), name: compactString, tags }), compact),
    autoCreate: boolean,
    clusterOperations: fixed(boolean, false),
    topicOperations: fixed(boolean, false),
    tags,
  },
  {
    headerTags: tags,
    throttleMs,
    brokers: array(struct({ id: int32, host: compactString, port: int32, rack: compactString, tags }), compact),
    clusterId: compactString,
    controller: int32,
    topics: array(
      struct({
        error,
        name: compactString,
        id: uuid,
        internal: boolean,
        partitions: array(
          struct({
            error,
            partition,
            leader: int32,
            leaderEpoch: int32,
            replicas: array(int32, compact),
            inSync: array(int32, compact),
            offline: array(int32, compact),
            tags,
          }),
          compact,
        ),
        operations: int32,
        tags,
      }),
      compact,
    ),
  },
)

export const Produce = api(
  'Produce',
  0,
  7,
  {
    transactionalId: nullableString,
    acks: fixed(int16, -1),
    timeoutMs: int32,
    partitions: byTopic(struct({ partition, batch: bytes })),
  },
  { partitions: byTopic(struct({ partition, error, offset: int64, appendTime: int64, start: int64 })), throttleMs },
)

export const Fetch = api(
  'Fetch',
  1,
  11,
  {
    asClient,
    maxWaitMs: int32,
    minBytes: int32,
    maxBytes: int32,
    readCommitted: boolean,
    sessionId: fixed(int32, 0),
    sessionEpoch: fixed(int32, -1),
    partitions: byTopic(
      struct({ partition, leaderEpoch: int32, offset: int64, start: fixed(int64, -1), maxBytes: int32 }),
      true,
    ),
    forgotten: fixed(int32, 0),
    rack: fixed(string, ''),
  },
  {
    throttleMs,
    error,
    sessionId: int32,
    partitions: byTopic(
      struct({
        partition,
        error,
        end: int64,
        stableEnd: int64,
        start: int64,
        aborted: array(struct({ producerId: int64, firstOffset: int64 })),
        preferredReplica: int32,
        batches: bytes,
      }),
    ),
  },
)

export const ListOffsets = api(
  'ListOffsets',
  2,
  5,
  {
    asClient,
    readCommitted: boolean,
    partitions: byTopic(struct({ partition, leaderEpoch: int32, timestamp: int64 })),
  },
  {
    throttleMs,
    partitions: byTopic(struct({ partition, error, timestamp: int64, offset: int64, leaderEpoch: int32 })),
  },
)

export const FindCoordinator = api(
  'FindCoordinator',
  10,
  2,
  { key: string, transactional: boolean },
  { throttleMs, error, message: string, id: int32, host: string, port: int32 },
)

export const JoinGroup = api(
  'JoinGroup',
  11,
  5,
  {
    group: string,
    sessionTimeoutMs: int32,
    rebalanceTimeoutMs: int32,
    memberId: string,
    instanceId: none,
    protocolType: string,
    protocols: array(struct({ name: string, metadata: bytes })),
  },
  {
    throttleMs,
    error,
    generation: int32,
    protocolName: string,
    leader: string,
    memberId: string,
    members: array(struct({ id: string, instanceId: none, metadata: bytes })),
  },
)

export const SyncGroup = api(
  'SyncGroup',
  14,
  3,
  { ...member, assignments: array(struct({ id: string, assignment: bytes })) },
  { throttleMs, error, assignment: bytes },
)

export const Heartbeat = api('Heartbeat', 12, 3, member, { throttleMs, error })

export const LeaveGroup = api('LeaveGroup', 13, 2, { group: string, memberId: string }, { throttleMs, error })

export const OffsetCommit = api(
  'OffsetCommit',
  8,
  7,
  {
    ...member,
    partitions: byTopic(struct({ partition, offset: int64, leaderEpoch: fixed(int32, -1), metadata: string })),
  },
  { throttleMs, partitions: partitionErrors },
)

export const OffsetFetch = api(
  'OffsetFetch',
  9,
  5,
  { group: string, topics: nullableArray(struct({ topic: string, partitions: array(int32) })) },
  {
    throttleMs,
    partitions: byTopic(struct({ partition, offset: int64, leaderEpoch: int32, metadata: string, error })),
    error,
  },
)

export const OffsetDelete = api(
  'OffsetDelete',
  47,
  0,
  { group: string, partitions: byTopic(struct({ partition })) },
  { error, throttleMs, partitions: partitionErrors },
)

export const DescribeGroups = api(
  'DescribeGroups',
  15,
  2,
  { groups: array(string) },
  {
    throttleMs,
    groups: array(
      struct({
        error,
        group: string,
        state: string,
        protocolType: string,
        protocolName: string,
        members: array(struct({ id: string, clientId: string, host: string, metadata: bytes, assignment: bytes })),
      }),
    ),
  },
)

export const DeleteGroups = api(
  'DeleteGroups',
  42,
  1,
  { groups: array(string) },
  { throttleMs, groups: array(struct({ group: string, error })) },
)

export const CreateTopics = api(
  'CreateTopics',
  19,
  4,
  {
    topics: array(
      struct({
        name: string,
        partitions: int32,
        replicationFactor: int16,
        assignments: fixed(int32, 0),
        config: array(struct({ name: string, value: string })),
      }),
    ),
    timeoutMs: int32,
    validateOnly: fixed(boolean, false),
  },
  { throttleMs, topics: array(struct({ name: string, error, message: string })) },
)

export const DescribeTopicConfigs = api(
  'DescribeConfigs',
  32,
  2,
  {
    topics: array(struct({ type: fixed(int8, 2), name: string, allKeys: fixed(int32, -1) })),
    synonyms: fixed(boolean, false),
  },
  {
    throttleMs,
    topics: array(
      struct({
        error,
        message: string,
        type: int8,
        name: string,
        config: array(
          struct({ name: string, value: string, readOnly: boolean, source: int8, sensitive: boolean, synonyms: int32 }),
        ),
      }),
    ),
  },
)

export const InitProducerId = api(
  'InitProducerId',
  22,
  1,
  { transactionalId: nullableString, transactionTimeoutMs: int32 },
  { throttleMs, error, ...producer },
)

export const AddPartitionsToTxn = api(
  'AddPartitionsToTxn',
  24,
  1,
  { transactionalId: string, ...producer, partitions: byTopic(struct({ partition })) },
  { throttleMs, partitions: partitionErrors },
)

export const EndTxn = api(
  'EndTxn',
  26,
  1,
  { transactionalId: string, ...producer, commit: boolean },
  { throttleMs, error },
)
