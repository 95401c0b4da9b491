import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { createProducer } from '../../../src/kafka/index.ts'
import { startTestBroker } from '../../support/broker.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { TestKafka } from '../../support/kafka.ts'
import { silentLog } from '../../support/plugin.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'
import { gorseSink, zeebeSink } from '../connectors.ts'
import { type Tally, complaints } from '../tally.ts'
import { type Sample, megabytes, startProbedWorker } from './probed.ts'

const TOPIC = 'backlog'
const STILL_SAMPLES = 5
const SAMPLE_MS = 2000
const MOST_LIVE_BYTES = 128 << 20
const MOST_GROWTH_BYTES = 4 << 20
/** One record in so many passes the filter, so that each of them lies in another part of the log. */
const RARE = 5000
const ONLY_RARE = {
  transforms: 'drop',
  'transforms.drop.type': 'org.apache.kafka.connect.transforms.Filter',
  'transforms.drop.predicate': 'rare',
  'transforms.drop.negate': 'true',
  predicates: 'rare',
  'predicates.rare.type': 'org.apache.kafka.connect.transforms.predicates.HasHeaderKey',
  'predicates.rare.name': 'rare',
}

/** Promise 8: sinks face a large backlog and a target that never answers. Then one of them gets to deliver it all. */
export async function backlog(tally: Tally, records: number): Promise<void> {
  const { address } = await startTestBroker()
  await new TestKafka(address).createTopic(TOPIC, 4)
  await fill(address, records)
  const zeebe = await startZeebeStandIn({ record: false })
  onCleanUp(() => zeebe.close())
  zeebe.inject('PublishMessage', { delayMs: Infinity })
  const gorse = await startCounter()

  /** Samples until the sink has read all that it will. */
  async function watch(name: string, config: Record<string, string>): Promise<Sample[]> {
    const worker = await startProbedWorker({ 'bootstrap.servers': address })
    await worker.put(name, config)
    await worker.waitForState(name, 'RUNNING')
    const samples: Sample[] = []
    for (let read = 0, still = 0; still < STILL_SAMPLES;) {
      await sleep(SAMPLE_MS)
      const now = Number(/sink_record_read_total\{.*\} (\d+)/.exec(await worker.metrics())![1])
      still = now === read ? still + 1 : 0
      read = now
      samples.push(await worker.sample())
    }
    await worker.kill()
    return samples
  }

  const paths = { 'message.path.messageName': '$.type', 'message.path.correlationKey': '$.uid' }
  for (const [name, config] of Object.entries({
    zeebe: zeebeSink(zeebe, TOPIC, paths),
    gorse: gorseSink(gorse, TOPIC),
    'filtered-gorse': gorseSink(gorse, TOPIC, ONLY_RARE),
  })) {
    const calls = gorse.calls + zeebe.peakInFlight
    const samples = await watch(name, config)
    judge(tally, `${records} records, stalled ${name} sink`, samples, {
      'memory kept growing': live(samples.at(-1)!) - live(samples.at(-3)!) > MOST_GROWTH_BYTES,
      'the sink never wrote': gorse.calls + zeebe.peakInFlight === calls,
    })
  }

  gorse.stalled = false
  const samples = await watch('draining', gorseSink(gorse, TOPIC))
  judge(tally, `${records} records, delivered`, samples, { [`${gorse.rows} arrived`]: gorse.rows !== records })
}

function live({ heap, buffers }: Sample): number {
  return heap + buffers
}

function judge(tally: Tally, name: string, samples: Sample[], conditions: Record<string, boolean>): void {
  const [most, rss] = [Math.max(...samples.map(live)), Math.max(...samples.map((sample) => sample.rss))]
  const wrong = complaints({ [`over ${megabytes(MOST_LIVE_BYTES)} live`]: most > MOST_LIVE_BYTES, ...conditions })
  tally.record(name, `at most ${megabytes(most)} live and ${megabytes(rss)} resident`, wrong)
}

async function fill(address: string, records: number): Promise<void> {
  const producer = createProducer({ brokers: [address], clientId: 'backlog', log: silentLog })
  const send = (n: number): Promise<number> =>
    producer.send({
      topic: TOPIC,
      key: null,
      value: Buffer.from(`{"type":"click","uid":"u${n % 1000}","iid":"i${n}","value":1}`),
      headers: n % RARE === 0 ? [{ key: 'rare', value: null }] : [],
    })
  for (let from = 0; from < records; from += 20_000) {
    await Promise.all(Array.from({ length: Math.min(20_000, records - from) }, (_, index) => send(from + index)))
  }
  await producer.close()
}

interface Counter {
  config: Record<string, string>
  stalled: boolean
  calls: number
  rows: number
}

/** Takes Gorse's place and only counts, since the stand-in would hold every row. */
async function startCounter(): Promise<Counter> {
  const counter: Counter = { config: {}, stalled: true, calls: 0, rows: 0 }
  const server = createServer((request, response) => {
    counter.calls++
    if (counter.stalled) return
    void text(request).then((body) => {
      counter.rows += body.split('"ItemId"').length - 1
      response.writeHead(200, { 'content-type': 'application/json' }).end('{}')
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => server.close().closeAllConnections())
  counter.config = { 'gorse.endpoint': `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
  return counter
}
