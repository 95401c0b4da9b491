import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { Distribution } from '../../../src/metrics/distribution.ts'
import { Metrics } from '../../../src/metrics/metrics.ts'
import type { TaskSnapshot, WorkerSnapshot } from '../../../src/metrics/snapshot.ts'
import { TaskStats } from '../../../src/metrics/task-stats.ts'
import { Scrape } from '../../support/scrape.ts'

const plugin = { class: 'a.Plugin', version: '1' }

function task(connector: string, index = 0, type: TaskSnapshot['type'] = 'sink'): TaskSnapshot {
  const stats = new TaskStats()
  stats.client(type === 'sink' ? 'consumer' : 'producer', `client-${connector}-${index}`)
  stats.lag = () => [{ topic: 'parcels', partition: index, lag: 7 }]
  const plugins = { connector: plugin, key: plugin, value: plugin, header: plugin }
  return { connector, task: index, type, state: 'RUNNING', stats, plugins }
}

function worker(tasks: TaskSnapshot[]): WorkerSnapshot {
  const names = [...new Set(tasks.map(({ connector }) => connector))]
  return {
    version: '1.2.3',
    clientId: 'connect-a:1',
    group: { leader: 'a:1', generation: 4 },
    connected: true,
    rebalancing: false,
    rebalanceMs: new Distribution(),
    lastRebalanceAt: Date.now(),
    fileProblems: 0,
    starts: { task: { succeeded: 1, failed: 0 }, connector: { succeeded: 1, failed: 0 } },
    connectors: names.map((name) => ({ ...plugin, name, type: 'sink', state: 'RUNNING' })),
    tasks,
    unassigned: [],
  }
}

const scrape = async (...tasks: TaskSnapshot[]) => new Scrape(String(await new Metrics(() => worker(tasks)).scrape()))
const declared = ({ text }: Scrape) => [...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name!)

/** `a_{b,c}` stands for `a_b` and `a_c`. */
function expand(pattern: string): string[] {
  const [, before, choices, after] = /^(.*?)\{(.*?)\}(.*)$/.exec(pattern) ?? []
  return choices ? choices.split(',').flatMap((choice) => expand(before + choice + after)) : [pattern]
}

test('the manual lists exactly the metrics that are served', async () => {
  const sink = task('a')
  sink.stats.client('admin', 'admin-a')
  const [tables] = readFileSync('docs/metrics.md', 'utf8').split("## Connectors' own counters")
  const firstCells = [...tables!.matchAll(/^\| (`(?:kafka|millrace|process|nodejs)_.*?) \|/gm)]
  const listed = firstCells.flatMap(([, cell]) => cell!.match(/[\w{},]{9,}/g)!.flatMap(expand))
  expect(declared(await scrape(sink, task('b', 0, 'source'))).sort()).toEqual(listed.sort())
})

test("a connector's name stays text in a label", async () => {
  const name = 'a"} 1\nup{job="x\\ é __proto__'
  const result = await scrape(task(name))
  expect(result.value('millrace_task_lag_records', { connector: name })).toBe(7)
  expect(result.find('up')).toEqual([])
})

test('each bucket of a histogram holds the values up to its bound', async () => {
  const seconds = fc.oneof(fc.double({ min: 0, max: 20, noNaN: true }), fc.constantFrom(0.001, 0.25, 10))
  const property = fc.asyncProperty(fc.array(seconds), async (values) => {
    const sink = task('a')
    for (const value of values) sink.stats.observeCall('ok', value)
    const result = await scrape(sink)
    const buckets = result.find('millrace_task_target_call_seconds_bucket')
    const bounds = buckets.map(({ labels }) => Number(labels.le!.replace('Inf', 'Infinity')))
    expect(bounds.at(-1)).toBe(Infinity)
    expect(buckets.map(({ value }) => value)).toEqual(bounds.map((le) => values.filter((v) => v <= le).length))
    expect(result.value('millrace_task_target_call_seconds_count')).toBe(values.length)
  })
  await fc.assert(property, { seed: 7, numRuns: 25 })
})

test("a connector's counter is declared once, and only its tasks have it", async () => {
  const tasks = [task('a', 0), task('a', 1), task('b')]
  tasks[0]!.stats.counter('things_seen', 'Things\nseen')(3)
  tasks[1]!.stats.counter('things_seen', 'Things\nseen')()
  const result = await scrape(...tasks)
  expect(result.find('millrace_things_seen_total').map(({ value }) => value)).toEqual([3, 1])
  expect(result.text.match(/^# HELP millrace_things_seen_total .*/gm)).toEqual([
    expect.stringContaining('Things\\nseen'),
  ])
})

test("a connector's counter cannot take the name of one of the worker's", async () => {
  const own = declared(await scrape(task('a'))).flatMap((name) => /^millrace_(\w+)_total$/.exec(name)?.[1] ?? [])
  expect(own).toContain('task_restarts')
  for (const name of [...own, 'Bad-Name']) expect(() => new TaskStats().counter(name, '')).toThrow(name)
})

test('a scrape of 1,000 tasks is whole, declares each metric once, and gives way to other work all along', async () => {
  const tasks = Array.from({ length: 1000 }, (_, index) => task(`c${index % 100}`, Math.floor(index / 100)))
  let turns = 0
  let next = setImmediate(function turn() {
    turns++
    next = setImmediate(turn)
  })
  const result = await scrape(...tasks).finally(() => clearImmediate(next))
  expect(result.value('millrace_task_lag_records')).toBe(7000)
  expect(result.find('millrace_task_record_age_seconds_bucket')).toHaveLength(10_000)
  expect(declared(result)).toEqual([...new Set(declared(result))])
  expect(result.series.length / turns).toBeLessThan(4000)
})

test('scrapes that overlap share one snapshot, and one that fails does not spoil the next', async () => {
  let snapshots = 0
  const metrics = new Metrics(() => {
    if (++snapshots === 1) throw new Error('no snapshot')
    return worker([])
  })
  await expect(metrics.scrape()).rejects.toThrow('no snapshot')
  await Promise.all([metrics.scrape(), metrics.scrape(), metrics.scrape()])
  expect(snapshots).toBe(2)
})
