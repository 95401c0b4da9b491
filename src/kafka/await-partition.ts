import { RecordError } from '../api/index.ts'
import type { Cluster } from './cluster.ts'
import { check, Code, hasCode, partitionName } from './errors.ts'
import type { Topics } from './topics.ts'
import type { TopicPartition } from './types.ts'

const CREATION_WAIT_MS = 4000

/**
 * Refreshes until a partition exists, for as long as Kafka is away, and lets the broker create its topic. Throws a
 * RecordError once Kafka has kept saying that there is none for longer than it takes to create one.
 */
export async function awaitPartition(cluster: Cluster, topics: Topics, target: TopicPartition): Promise<void> {
  const { topic } = target
  let missingSince: number | undefined
  await cluster.retry(async () => {
    const earlier = missingSince
    missingSince = undefined
    await topics.refresh()
    if (topics.leaderOf(target)) return
    const absence = topics.absence(target)
    if (hasCode(absence, Code.invalidTopic)) throw new RecordError(absence.message)
    if (!hasCode(absence, Code.unknownTopic)) throw absence
    if (earlier !== undefined && performance.now() - earlier > CREATION_WAIT_MS) {
      const exists = topics.partitionsOf(topic).length > 0
      throw new RecordError(
        exists
          ? `Kafka has no ${partitionName(target)}`
          : `Topic "${topic}" does not exist, and Kafka did not create it`,
      )
    }
    // Asked apart from the refresh, which would bring back every deleted topic that was ever written to.
    const code = (await cluster.describe([topic], true)).topics.get(topic)?.error
    if (code === Code.invalidTopic) throw new RecordError(`Kafka refuses to create a topic named "${topic}"`)
    if (code === Code.topicForbidden) check(code, `creating topic "${topic}"`)
    missingSince = earlier ?? performance.now()
    throw absence
  })
}
