import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { Scrape } from '../../support/scrape.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
const folder = tempDir()
let worker: TestWorker

beforeAll(async () => {
  worker = await startWorker({ 'plugin.path': TEST_PLUGINS, 'connectors.path': folder })
})

const scrape = async (from = worker) => new Scrape(await from.metrics())

/** Waits until the series with these labels add up to these values. */
const shows = (labels: Record<string, string>, values: Record<string, unknown>, from = worker) =>
  eventually(async () => {
    const now = await scrape(from)
    expect(Object.fromEntries(Object.keys(values).map((name) => [name, now.value(name, labels)]))).toEqual(values)
    return now
  })

async function startSink(extra: Record<string, string> = {}, partitions = 1) {
  const [collector, topic] = await Promise.all([startCollector(), kafka.createTopic(undefined, partitions)])
  const connector = uniqueName('sink')
  await worker.put(connector, collector.sinkConfig(topic, extra))
  return { collector, topic, connector }
}

test("promise 7: a sink's records, refusals and calls are counted, and its secret is not shown", async () => {
  const { collector, topic, connector } = await startSink({
    'http.secret': 'hunter2-secret',
    'errors.tolerance': 'all',
    'errors.deadletterqueue.topic.name': uniqueName('dead'),
  })
  let writes = 0
  collector.onWrite = () => (writes++ === 0 ? { status: 503, text: 'busy' } : undefined)
  const earlier = String(Date.now() - 3_000_000)
  await kafka.produce(topic, ['1', '{', { value: '2', timestamp: earlier }])
  const now = await shows(
    { connector },
    {
      kafka_connect_sink_task_sink_record_read_total: 3,
      kafka_connect_sink_task_sink_record_send_total: 2,
      kafka_connect_sink_task_sink_record_active_count: 0,
      kafka_connect_sink_task_partition_count: 1,
      kafka_connect_task_error_total_record_failures: 1,
      kafka_connect_task_error_total_records_skipped: 1,
      kafka_connect_task_error_total_retries: 1,
      kafka_connect_task_error_deadletterqueue_produce_requests: 1,
      kafka_connect_worker_connector_running_task_count: 1,
      millrace_task_record_age_seconds_count: 2,
      millrace_task_lag_records: 0,
    },
  )
  const clientid = `connector-consumer-${connector}-0`
  expect(now.value('millrace_task_target_calls_total', { connector, outcome: 'retriable' })).toBe(1)
  expect(now.value('millrace_task_target_call_seconds_count', { connector })).toBe(writes)
  expect(now.value('millrace_task_record_age_seconds_bucket', { connector, le: '300' })).toBe(1)
  expect(now.value('kafka_consumer_incoming_byte_total', { clientid })).toBeGreaterThan(0)
  expect(now.value('kafka_consumer_connection_count', { clientid })).toBeGreaterThan(0)
  expect(now.find('kafka_connect_connector_connector_class', { connector })).toMatchObject([
    { labels: { connector_class: 'test.HttpSinkConnector' }, value: 1 },
  ])
  expect(now.text).not.toContain('hunter2')
})

test("a source's records are counted", async () => {
  const [collector, topic] = await Promise.all([startCollector(), kafka.createTopic()])
  collector.outbox.push({ topic, value: 1 }, { topic, value: 2 })
  await worker.put('counted', collector.sourceConfig())
  const now = await shows(
    { connector: 'counted' },
    {
      kafka_connect_source_task_source_record_poll_total: 2,
      kafka_connect_source_task_source_record_write_total: 2,
      kafka_connect_sink_task_sink_record_read_total: undefined,
    },
  )
  expect(now.value('kafka_connect_source_task_source_record_write_rate')).toBeGreaterThan(0)
  expect(now.value('kafka_producer_outgoing_byte_total', { clientid: 'connector-producer-counted-0' })).toBeGreaterThan(
    0,
  )
  await worker.api.delete('/connectors/counted').expect(204)
})

test('promise 9: lag and seconds stalled rise while the target is away, and fall when it is back', async () => {
  const { collector, topic, connector } = await startSink({ 'errors.retry.delay.max.ms': '100' }, 2)
  collector.onWrite = () => ({ status: 503, text: 'away' })
  await kafka.produce(
    topic,
    [0, 1, 1, 1].map((partition) => ({ partition, value: '1' })),
  )
  await shows({ topic, partition: '1' }, { millrace_task_lag_records: 3, kafka_consumer_fetch_manager_records_lag: 3 })
  await eventually(async () =>
    expect((await scrape()).value('millrace_task_stalled_seconds', { connector })).toBeGreaterThan(0),
  )
  collector.onWrite = undefined
  await shows({ connector }, { millrace_task_lag_records: 0, millrace_task_stalled_seconds: 0 })
})

test('a paused sink shows its state and its lag', async () => {
  const { topic, connector } = await startSink()
  await worker.api.put(`/connectors/${connector}/pause`)
  await shows(
    { connector, status: 'paused' },
    { kafka_connect_connector_status: 1, kafka_connect_connector_task_status: 1 },
  )
  await kafka.produce(topic, ['1', '2'])
  const now = await shows({ connector }, { millrace_task_lag_records: 2, kafka_connect_connector_task_status: 1 })
  expect(now.value('kafka_connect_connector_task_pause_ratio', { connector })).toBeGreaterThan(0)
})

test("a failed task is counted with its restarts, and its series go with it while the worker's totals stay", async () => {
  const { topic, connector } = await startSink()
  await kafka.produce(topic, ['{'])
  await shows({ connector }, { kafka_connect_worker_connector_failed_task_count: 1 })
  await worker.api.post(`/connectors/${connector}/tasks/0/restart`)
  const starts = 'kafka_connect_worker_task_startup_attempts_total'
  const before = await shows(
    { connector },
    { millrace_task_restarts_total: 1, kafka_connect_task_error_total_record_errors: 2 },
  )
  await worker.api.delete(`/connectors/${connector}`).expect(204)
  await eventually(async () => expect(await worker.metrics()).not.toContain(connector))
  expect((await scrape()).value(starts)).toBe(before.value(starts))
})

test('a connector file that cannot be applied is counted until it is mended', async () => {
  const write = (config: object) => writeFileSync(join(folder, 'filed.json'), JSON.stringify(config))
  const config = (await startCollector()).sinkConfig(await kafka.createTopic())
  write({ ...config, 'http.batch': 'many' })
  const refused = await shows({}, { millrace_worker_connector_file_problems: 1 })
  expect(refused.find('kafka_connect_connector_status', { connector: 'filed' })).toEqual([])
  write(config)
  await shows({}, { millrace_worker_connector_file_problems: 0 })
})

test('each task is on one worker, and the leader shows those that are on none', async () => {
  const first = await startWorker({ 'plugin.path': TEST_PLUGINS })
  const { listeners: _, ...properties } = first.properties
  const [collector, topic] = await Promise.all([startCollector(), kafka.createTopic(undefined, 2)])
  await first.put('shared', collector.sinkConfig(topic, { 'tasks.max': '2' }))
  await shows({ connector: 'shared' }, { kafka_connect_worker_connector_running_task_count: 2 }, first)

  const [second, bare] = await Promise.all([startWorker(properties), startWorker({ ...properties, 'plugin.path': '' })])
  const one = {
    kafka_connect_connector_task_status: 1,
    millrace_task_stalled_seconds: 0,
    kafka_connect_worker_task_count: 1,
  }
  const both = await Promise.all([first, second].map((each) => shows({}, one, each)))
  expect(
    both.flatMap((each) => each.find('millrace_task_restarts_total').map(({ labels }) => labels.task!)).sort(),
  ).toEqual(['0', '1'])
  expect(both.flatMap((each) => each.find('kafka_connect_connector_status'))).toHaveLength(1)

  await Promise.all([first.stop(), second.stop()])
  await shows({ status: 'unassigned' }, { kafka_connect_connector_task_status: 2 }, bare)
  await shows({}, { kafka_connect_worker_connector_unassigned_task_count: 2, kafka_connect_worker_task_count: 0 }, bare)
})
