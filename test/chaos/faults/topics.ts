import assert from 'node:assert/strict'
import { deferred } from '../../../src/runtime/waiting.ts'
import { eventually } from '../../support/wait.ts'
import { PATIENCE_MS } from '../brokers.ts'
import type { Rig } from '../rig.ts'
import type { Fault } from './fault.ts'

const BACKLOG = 6000
const BATCH = 500

/** Fetches are small, so that most of a backlog stays in Kafka. The sink does not look at its topic by itself. */
const SLOW_READER = {
  'consumer.override.max.partition.fetch.bytes': '1000',
  'consumer.override.metadata.max.age.ms': '600000',
}

async function produce(rig: Rig, topic: string, from: number, to: number): Promise<void> {
  for (let first = from; first < to; first += BATCH) {
    const values = Array.from({ length: BATCH }, (_, index) => String(first + index))
    await eventually(() => rig.brokers.kafka.produce(topic, values), PATIENCE_MS)
  }
}

/** Starts a sink on a backlog, and stalls it after a few writes. Gives the function that lets it go on. */
async function stalledSink(rig: Rig, name: string): Promise<() => void> {
  const { collector } = rig
  const [stalled, released] = [deferred(), deferred()]
  await rig.brokers.kafka.createTopic(name)
  await produce(rig, name, 0, BACKLOG)
  collector.records.length = 0
  collector.onWrite = async () => {
    if (collector.records.length < BATCH) return
    stalled.resolve()
    await released.promise
  }
  await rig.put(name, collector.sinkConfig(name, SLOW_READER))
  await stalled.promise
  return released.resolve
}

/** How many of the numbers the sink has not delivered, once it has delivered the last. */
async function missing({ collector }: Rig, from: number, to: number): Promise<number> {
  await eventually(() => assert.equal(collector.records.at(-1)?.value, to - 1), PATIENCE_MS)
  return to - from - new Set(collector.values().filter((n) => Number(n) >= from)).size
}

export const overtaken: Fault = {
  name: 'retention overtakes a sink',
  async strike({ rig, require }) {
    const [topic, start] = ['overtaken', BACKLOG - BATCH]
    const release = await stalledSink(rig, topic)
    const admin = await rig.brokers.kafka.admin()
    await eventually(() => admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(start) }] }))
    release()
    const lost = await missing(rig, start, BACKLOG)
    require(lost === 0, `${lost} records that Kafka still had were lost`)
    const missed = BACKLOG - new Set(rig.collector.values()).size
    require(rig.logs().includes(`up to ${missed} records were missed`), `no warning of the ${missed} missed records`)
    await rig.delete(topic)
  },
}

export const recreated: Fault = {
  name: 'topic recreated under a backlog, then its sink restarted',
  async strike({ rig, require }) {
    const topic = 'recreated'
    const { kafka } = rig.brokers
    const release = await stalledSink(rig, topic)
    await (await kafka.admin()).deleteTopics({ topics: [topic], timeout: 30_000 })
    await eventually(() => kafka.createTopic(topic), PATIENCE_MS)
    await produce(rig, topic, BACKLOG, 2 * BACKLOG)
    // The last commit of the old task holds an offset in the deleted topic.
    await rig.put(topic, rig.collector.sinkConfig(topic, { ...SLOW_READER, 'http.batch': '200' }))
    release()
    const lost = await missing(rig, BACKLOG, 2 * BACKLOG)
    require(lost === 0, `${lost} records of the new topic were lost`)
    await rig.delete(topic)
  },
}
