import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import supertest from 'supertest'
import { onCleanUp, tempDir } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { INSTALL_MS, attempt, program, run, serve } from '../../support/programs.ts'
import { Scrape } from '../../support/scrape.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { type ZeebeStandIn, startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const dashboard = JSON.parse(readFileSync('monitoring/dashboard.json', 'utf8'))
const kafka = new TestKafka()
const [sink, broken] = [uniqueName('scans'), uniqueName('broken "one"')]
let promtool: string
let worker: TestWorker
let zeebe: ZeebeStandIn
let prometheus: ReturnType<typeof supertest>

/** A Zeebe source and sink that work, a dead letter, and a task that has failed. */
beforeAll(async () => {
  promtool = await program('promtool')
  ;[worker, zeebe] = await Promise.all([startWorker(), startZeebeStandIn(), kafka.createTopic(sink)])
  onCleanUp(() => zeebe.close())
  const sinkConfig = { 'connector.class': 'ZeebeSinkConnector', topics: sink, ...zeebe.config }
  const tolerant = { 'errors.tolerance': 'all', 'errors.deadletterqueue.topic.name': `${sink}-dead` }
  await worker.put('jobs', { 'connector.class': 'ZeebeSourceConnector', ...zeebe.config })
  await worker.put(sink, { ...sinkConfig, ...tolerant })
  await worker.put(broken, sinkConfig)
  await kafka.produce(sink, ['{'])
  await worker.waitForState(broken, 'FAILED')
  await kafka.createTopic(`${sink}-jobs`)
  prometheus = await startPrometheus(worker.url.replace('http://', ''))
}, INSTALL_MS)

/** With the shipped configuration, but for the address and the pace. */
async function startPrometheus(target: string) {
  const [folder, address] = [tempDir(), `127.0.0.1:${await freePort()}`]
  const file = join(folder, 'prometheus.yaml')
  const config = readFileSync('monitoring/prometheus.yaml', 'utf8')
  writeFileSync(file, config.replace('127.0.0.1:8083', target).replaceAll('15s', '1s'))
  cpSync('monitoring/alerts.yaml', join(folder, 'alerts.yaml'), { dereference: true })
  const flags = [`--config.file=${file}`, `--storage.tsdb.path=${folder}/data`, `--web.listen-address=${address}`]
  serve([await program('prometheus'), ...flags])
  return supertest(`http://${address}`)
}

async function query(expression: string): Promise<{ metric: Record<string, string>; value: [number, string] }[]> {
  const variables = { $job: 'millrace', $namespace: '.*', $connector: '.*', $__rate_interval: '1m' }
  const filled = expression.replace(/\$\w+/g, (name) => variables[name])
  return (await prometheus.get('/api/v1/query').query({ query: filled }).expect(200)).body.data.result
}

const alerts = async () =>
  (await query('ALERTS')).map(({ metric }) => metric).sort((a, b) => a.alertname!.localeCompare(b.alertname!))

async function work() {
  zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': `${sink}-jobs` } })
  await kafka.produce(sink, ['{"messageName":"Scanned","correlationKey":"p-7"}'])
}

test('the alert rules pass their unit tests', async () => {
  expect(await run([promtool, 'test', 'rules', 'monitoring/alerts.test.yaml'])).toContain('SUCCESS')
})

test("promtool finds fault with nothing but the names that are Java's", async () => {
  const { stdout, stderr } = await attempt([promtool, 'check', 'metrics'], { input: await worker.metrics() })
  const faults = (stdout + stderr).trim().split('\n')
  const javaName = /^kafka_\w+ .*(?:abbreviated units|"_count" suffix)/
  expect(faults.filter((fault) => !javaName.test(fault))).toEqual([])
})

test('Prometheus takes in every series that the worker serves', async () => {
  await eventually(async () => {
    const { series } = new Scrape(await worker.metrics())
    expect(await query('count({job="millrace", __name__=~"(kafka|millrace|process|nodejs)_.*"})')).toMatchObject([
      { value: [expect.anything(), String(series.length)] },
    ])
  })
})

test("each of the dashboard's queries returns data", async () => {
  const panels: string[] = dashboard.panels.flatMap(({ targets = [] }) => targets).map(({ expr }) => expr)
  const variables = dashboard.templating.list.flatMap(
    ({ query }) => /^label_values\((.*), \w+\)$/.exec(query)?.[1] ?? [],
  )
  expect([panels.length > 20, variables.length]).toEqual([true, 3])
  await eventually(async () => {
    await work()
    const all = [...panels, ...variables]
    const results = await Promise.all(all.map(query))
    expect(all.filter((_, index) => !results[index]!.some(({ value }) => value[1] !== 'NaN'))).toEqual([])
  })
})

test('every metric that the alert rules name is served', async () => {
  const named = new Set(readFileSync('monitoring/alerts.yaml', 'utf8').match(/[\w:]+(?=\{job=)/g))
  expect(named.size).toBeGreaterThan(5)
  for (const name of named) await eventually(async () => expect([name, await query(name)]).not.toEqual([name, []]))
})

test('real faults set off the alerts', async () => {
  await eventually(async () => {
    expect(await alerts()).toMatchObject([
      { alertname: 'MillraceDeadLetters', alertstate: 'firing', connector: sink },
      { alertname: 'MillraceTaskFailed', connector: broken, task: '0' },
    ])
  })
  await worker.kill()
  await eventually(async () =>
    expect(await alerts()).toContainEqual(expect.objectContaining({ alertname: 'MillraceNoWorkers', job: 'millrace' })),
  )
})
