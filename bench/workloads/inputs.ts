// Inputs that nothing was tuned to. Each gets a new worker, which is asked for its connectors while it runs flat out.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Compression } from '../../src/kafka/index.ts'
import { startTestBroker } from '../../test/support/broker.ts'
import { createCertificates } from '../../test/support/certificates.ts'
import { uniqueName } from '../../test/support/kafka.ts'
import { program } from '../../test/support/programs.ts'
import { eventually, freePort } from '../../test/support/wait.ts'
import { clickJson, gorseSink, paymentJson, zeebeSink } from '../connectors.ts'
import { CPU, PEAK, type Pass, RATE, runPass } from '../pass.ts'
import { type Side, millrace } from '../sides.ts'
import { Target } from '../target/index.ts'
import { POISON, type Plan } from '../target/plan.ts'
import { type Data, Topics } from '../topics.ts'
import { cpuMs, memoryMb, quantile, timeMs } from '../usage.ts'
import type { Config, Worker } from '../worker.ts'
import type { Bench, Workload } from '../workload.ts'
import { clickFormats } from './formats.ts'
import { MIXED_CHAIN, chainConfig, order } from './stages.ts'
import { runJobs } from './throughput.ts'

const RECORDS = 150_000
const ASK_EVERY_MS = 10
const MEASURES = { rate: RATE, cpu: CPU, peak: PEAK, rest: { title: 'REST p99 ms' } }

interface Input extends Partial<Data> {
  readonly title: string
  readonly sink?: typeof gorseSink
  readonly config?: Config
  readonly plan?: Partial<Plan>
}

interface Setting {
  readonly side?: Side
  readonly properties?: Config
}

/** Gives the pass's result, with how long REST calls took during it. */
async function whileAsking<T>(worker: Worker, pass: Promise<T>): Promise<T & { rest: number }> {
  const waits: number[] = []
  let over = false
  const ask = async (): Promise<void> => {
    for (; !over; await sleep(ASK_EVERY_MS)) waits.push(await timeMs(() => worker.call('/connectors?expand=status')))
  }
  const [result] = await Promise.all([pass.finally(() => (over = true)), ask()])
  return { ...result, rest: quantile(waits, 0.99) }
}

async function measure(
  bench: Bench,
  title: string,
  pass: (worker: Worker) => Promise<Pick<Pass, 'rate' | 'cpu' | 'peak'>>,
  { side = bench.sides[0]!, properties }: Setting = {},
): Promise<void> {
  const passes = (worker: Worker) => bench.repeat(0, () => whileAsking(worker, pass(worker)))
  bench.note(title, side, await bench.withWorker(side, passes, properties), MEASURES)
}

async function measureSink(bench: Bench, target: Target, input: Input, setting?: Setting, topics = bench.topics) {
  const records = bench.scaled(input.records ?? RECORDS)
  const topic = await topics.fill({ value: clickJson, ...input, records })
  const config = { ...(input.sink ?? gorseSink)(target, topic), ...input.config }
  await measure(bench, input.title, (worker) => runPass(worker, target, config, { records, ...input.plan }), setting)
}

function alone(id: string, run: (bench: Bench) => Promise<void>): Workload {
  return { id, plugins: 'upstream', alone: true, run }
}

function sinks(id: string, inputs: () => readonly Input[] | Promise<Input[]>): Workload {
  return alone(id, async (bench) => {
    const target = await Target.start()
    for (const input of await inputs()) await measureSink(bench, target, input)
  })
}

function sized(title: string, bytes: number, records: number): Input {
  const comment = 'words, '
    .repeat(bytes)
    .slice(0, bytes - clickJson(999_999, { comment: '', timestamp: undefined }).length)
  return {
    title: `Values of ${title}`,
    records,
    value: (number) => clickJson(number, { comment, timestamp: undefined }),
  }
}

function longNumbers(number: number): string {
  const labels = Array.from({ length: 8 }, (_, index) =>
    index % 2 ? `9007199254740993${number}` : `0.1234567890123456789${index}`,
  )
  return `${clickJson(number).slice(0, -1)},"labels":[${labels.join(',')}]}`
}

function filtered(number: number): string {
  const refs = ['customer', 'invoice', 'order', 'shop'].map((type) => ({ type, id: `${type}-${number % 6000}` }))
  return paymentJson(number, { refs })
}

const CODECS: Compression[] = ['gzip', 'snappy', 'lz4', 'zstd']

const badRecords = alone('bad-records', async (bench) => {
  const target = await Target.start()
  const kinds = { unreadable: () => '{"cut', 'refused by the target': () => clickJson(0, { comment: POISON }) }
  const records = bench.scaled(500) * 100
  const bad = records / 100
  for (const [kind, spoilt] of Object.entries(kinds)) {
    const topic = await bench.topics.fill({
      records,
      value: (number) => (number % 100 === 0 ? spoilt() : clickJson(number - Math.floor(number / 100))),
    })
    await measure(bench, `One in 100 ${kind}`, async (worker) => {
      const letters = await bench.topics.create(1)
      const errors = { 'errors.tolerance': 'all', 'errors.deadletterqueue.topic.name': letters }
      return runPass(worker, target, { ...gorseSink(target, topic), ...errors }, { records: records - bad }, () =>
        reaches(bad, () => bench.topics.size(letters)),
      )
    })
  }
})

function reaches(expected: number, count: () => Promise<number>): Promise<void> {
  return eventually(async () => {
    const found = await count()
    if (found !== expected) throw new Error(`Expected ${expected}, but found ${found}`)
  }, 120_000)
}

const tls = alone('tls', async (bench) => {
  const { ca, server } = await createCertificates()
  const [port, secure, controller] = [await freePort(), await freePort(), await freePort()]
  const { address } = await startTestBroker(
    {
      listeners: `PLAINTEXT://127.0.0.1:${port},SSL://127.0.0.1:${secure},CONTROLLER://127.0.0.1:${controller}`,
      'controller.quorum.voters': `1@127.0.0.1:${controller}`,
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.key': server.key,
      'ssl.keystore.certificate.chain': server.cert,
    },
    port,
  )
  const target = await Target.start(server)
  const config = { 'gorse.endpoint': `https://127.0.0.1:${target.ports.https}`, 'gorse.tls.ca': ca.certFile }
  const properties = {
    'bootstrap.servers': address,
    'consumer.bootstrap.servers': `127.0.0.1:${secure}`,
    'consumer.security.protocol': 'SSL',
    'consumer.ssl.truststore.type': 'PEM',
    'consumer.ssl.truststore.location': ca.certFile,
  }
  await measureSink(bench, target, { title: 'TLS to Kafka and Gorse', config }, { properties }, new Topics(address))
})

/** Timed by the committed offsets, since Gorse itself tells nothing until it is asked for its rows. */
const realGorse = alone('real-gorse', async (bench) => {
  const { startGorse } = await import('../../test/support/gorse/gorse.ts')
  const records = bench.scaled(10_000)
  const topic = await bench.topics.fill({ records, value: clickJson })
  const config = gorseSink(await Target.start(), topic)
  await measure(bench, 'The real Gorse API, on SQLite', async (worker) => {
    const gorse = await startGorse()
    const [name, before] = [uniqueName('bench'), cpuMs(worker.pid)]
    await worker.put(name, { ...config, ...gorse.config })
    const ms = await timeMs(() => reaches(records, () => bench.topics.committed(name, topic)))
    const cpu = ((cpuMs(worker.pid) - before) * 1000) / records
    await reaches(records, async () => (await gorse.api.holdings()).feedback.length)
    await Promise.all([worker.delete(name), gorse.stop()])
    return { rate: (records * 1000) / ms, cpu, peak: memoryMb(worker.pid, 'VmHWM') }
  })
})

const ZEEBE: Input = { title: 'Zeebe sink', sink: zeebeSink, value: paymentJson, records: 15_000 }

async function measureZeebe(bench: Bench, target: Target, suffix: string, setting?: Setting): Promise<void> {
  const jobs = { records: bench.scaled(15_000), types: ['kafka'] }
  await measureSink(bench, target, { ...ZEEBE, title: `Zeebe sink${suffix}` }, setting)
  await measure(bench, `Zeebe source${suffix}`, (worker) => runJobs(bench, worker, target, jobs), setting)
}

export const inputs: Workload[] = [
  sinks('records', () => [{ title: 'Gorse sink' }, { title: 'Ten times the records', records: 10 * RECORDS }]),
  sinks('sizes', () => [sized('100 bytes', 100, RECORDS), sized('10 kB', 10_000, 10_000), sized('1 MB', 1e6, 100)]),
  sinks('partitions', () => [1, 20, 200].map((partitions) => ({ title: `Partitions: ${partitions}`, partitions }))),
  sinks('codecs', () => CODECS.map((compression) => ({ title: `Compressed with ${compression}`, compression }))),
  sinks('formats', async () =>
    (await clickFormats())
      .filter(({ title }) => title !== 'JSON')
      .map((format) => ({ ...format, records: RECORDS / 2, config: { 'value.converter': '', ...format.config } })),
  ),
  sinks('shapes', () => [
    { title: 'One hot key', value: () => clickJson(1), plan: { summed: true } },
    { title: 'Eight long numbers a value', value: longNumbers, records: RECORDS / 3 },
    {
      title: 'Five transforms',
      value: (number) => clickJson(number, order(number)),
      config: chainConfig(MIXED_CHAIN),
      records: RECORDS / 2,
    },
  ]),
  badRecords,
  tls,
  realGorse,
  alone('zeebe', async (bench) => measureZeebe(bench, await Target.start(), '')),
  sinks('paths', () => [
    {
      ...ZEEBE,
      title: 'Zeebe sink, one hot key',
      records: 3000,
      config: { 'message.path.correlationKey': 'messageName' },
    },
    {
      ...ZEEBE,
      title: 'Zeebe sink, filter path',
      value: filtered,
      config: { 'message.path.correlationKey': "$.refs[?(@.type == 'order')].id" },
    },
  ]),
  alone('node-24', async (bench) => {
    const setting = { side: millrace([await program('node'), ...bench.options.command.slice(1)]) }
    const target = await Target.start()
    await measureSink(bench, target, { title: 'Gorse sink on Node 24' }, setting)
    await measureZeebe(bench, target, ' on Node 24', setting)
  }),
]
