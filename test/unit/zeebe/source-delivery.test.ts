import { RecordError, type SourceRecord, type SourceRun } from '../../../src/api/index.ts'
import plugin from '../../../src/connectors/zeebe/source/index.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { openPlugin, silentLog } from '../../support/plugin.ts'
import { eventually } from '../../support/wait.ts'
import { clockAhead, standIn } from '../../support/zeebe/client.ts'
import type { ZeebeStandIn } from '../../support/zeebe/stand-in.ts'

// These tests inject faults, so they always use the stand-in. They play Kafka's part themselves, to time each answer.

const SHORT_TIMEOUT = { 'zeebe.client.job.timeout': '200' }

function gate() {
  let open!: () => void
  const opened = new Promise<void>((resolve) => (open = resolve))
  return { open, wait: () => opened }
}

function jobs(zeebe: ZeebeStandIn, count: number, topic = 't', type = 'kafka') {
  return Array.from({ length: count }, () => zeebe.createJob({ type, headers: { 'kafka-topic': topic } }))
}

async function start(zeebe: ZeebeStandIn, config = {}, kafka: Partial<SourceRun> = {}) {
  const sent: SourceRecord[] = []
  const stalls = new Map<string, string>()
  const counts: Record<string, number> = {}
  const warnings: string[] = []
  const source = await openPlugin(
    plugin,
    { ...zeebe.config, ...config },
    {
      counter: (name) => () => void (counts[name] = (counts[name] ?? 0) + 1),
      log: { ...silentLog, warn: (text) => warnings.push(text) },
    },
  )
  onCleanUp(() => source.close!())
  const controller = new AbortController()
  const running = source.run({
    ready: kafka.ready ?? (async () => {}),
    send: async (record) => {
      sent.push(record)
      await kafka.send?.(record)
    },
    offsets: () => undefined,
    stalled: (what, reason) => (reason ? stalls.set(what, reason) : stalls.delete(what)),
    signal: controller.signal,
  })
  const stop = () => {
    controller.abort()
    return running
  }
  return { source, sent, stalls, counts, warnings, running, stop }
}

const completed = (zeebe: ZeebeStandIn, count: number) =>
  eventually(() => expect(zeebe.engine.jobs.completed).toBe(count))

test('promise 3: a job is completed only once all of its topics have it, and delays no other', async () => {
  const zeebe = await standIn()
  const slow = gate()
  const [both] = jobs(zeebe, 1, 'fast,slow')
  await start(zeebe, {}, { send: async ({ topic }) => (topic === 'slow' ? slow.wait() : undefined) })
  jobs(zeebe, 250, 'fast')
  await completed(zeebe, 250)
  expect(both!.state).toBe('activated')
  slow.open()
  await completed(zeebe, 251)
})

test('a backlog is served by overlapping requests of the configured size, each job once', async () => {
  const zeebe = await standIn({ latencyMs: 5, partitions: 5 })
  const made = jobs(zeebe, 600)
  const task = await start(zeebe, { 'zeebe.client.worker.maxJobsActive': '7', 'zeebe.client.job.timeout': '60000' })
  await completed(zeebe, 600)
  await task.stop()
  expect(task.sent.map(({ key }) => String(key as bigint)).sort()).toEqual(made.map(({ key }) => key).sort())
  expect(new Set(zeebe.calls('ActivateJobs').map(({ request }) => request.maxJobsToActivate))).toEqual(new Set([7]))
  expect(zeebe.peakInFlight).toBeGreaterThan(7)
  expect(zeebe.peakInFlight).toBeLessThan(9 * 7)
  expect(task.counts).toEqual({ zeebe_jobs_completed: 600 })
})

test('nothing is activated until the runtime is ready, and a stop does not wait for that', async () => {
  const zeebe = await standIn()
  jobs(zeebe, 1)
  await (await start(zeebe, {}, { ready: gate().wait })).stop()
  expect(zeebe.calls('ActivateJobs')).toEqual([])
})

test('while Kafka is slow, it takes one request of jobs and extends their timeouts', async () => {
  const zeebe = await standIn()
  const kafka = gate()
  const made = jobs(zeebe, 50)
  const task = await start(zeebe, { ...SHORT_TIMEOUT, 'zeebe.client.worker.maxJobsActive': '5' }, { send: kafka.wait })
  await eventually(() => expect(zeebe.calls('UpdateJobTimeout').length).toBeGreaterThan(20))
  expect(made.filter((job) => job.activations > 0)).toHaveLength(5)
  expect(zeebe.calls('UpdateJobTimeout')[0]!.request.timeout).toBe('200')
  kafka.open()
  await completed(zeebe, 50)
  expect(task.sent).toHaveLength(50)
})

test('after five minutes without Kafka, a job is left to time out so that other workers can have it', async () => {
  const zeebe = await standIn()
  const [job] = jobs(zeebe, 1)
  const task = await start(zeebe, { ...SHORT_TIMEOUT, 'zeebe.client.worker.maxJobsActive': '1' }, { send: gate().wait })
  await eventually(() => expect(task.sent).toHaveLength(1))
  const clock = clockAhead(300_000)
  await eventually(() => expect(job!.state).toBe('activatable')).finally(() => clock.mockRestore())
})

test('on a gateway that cannot extend timeouts, it warns once and still sends a job once', async () => {
  const zeebe = await standIn()
  zeebe.inject('UpdateJobTimeout', { code: 'UNIMPLEMENTED' })
  const kafka = gate()
  const [job] = jobs(zeebe, 2)
  const task = await start(zeebe, SHORT_TIMEOUT, { send: kafka.wait })
  await eventually(() => expect(job!.activations).toBeGreaterThan(2))
  kafka.open()
  await completed(zeebe, 2)
  expect(task.sent).toHaveLength(2)
  expect(task.warnings).toEqual([expect.stringContaining('Raise zeebe.client.job.timeout')])
})

test('an activation that arrives after its job was completed is not sent again', async () => {
  const zeebe = await standIn()
  zeebe.inject('UpdateJobTimeout', { code: 'UNAVAILABLE' })
  let polls = 0
  const deliver = zeebe.inject('ActivateJobs', { when: () => ++polls === 2, afterEffect: true, delayMs: Infinity })
  const kafka = gate()
  const [job] = jobs(zeebe, 1)
  const task = await start(zeebe, SHORT_TIMEOUT, { send: kafka.wait })
  await eventually(() => expect(job!.activations).toBe(2))
  kafka.open()
  await eventually(() => expect(task.counts).toEqual({ zeebe_jobs_completed: 1 }))
  deliver()
  await eventually(() => expect(zeebe.calls('ActivateJobs')).toHaveLength(3))
  expect(task.sent).toHaveLength(1)
})

test('a job that could not be completed because it was failed meanwhile is taken when it comes again', async () => {
  const zeebe = await standIn()
  zeebe.inject('CompleteJob', { code: 'FAILED_PRECONDITION', times: 1 })
  const kafka = gate()
  jobs(zeebe, 1)
  await start(zeebe, SHORT_TIMEOUT, { send: kafka.wait })
  await eventually(() => expect(zeebe.calls('UpdateJobTimeout').length).toBeGreaterThan(1))
  kafka.open()
  await completed(zeebe, 1)
})

test('a completion whose answer is lost is repeated, and counted once', async () => {
  const zeebe = await standIn()
  zeebe.inject('CompleteJob', { code: 'DEADLINE_EXCEEDED', afterEffect: true, times: 1 })
  jobs(zeebe, 1)
  const task = await start(zeebe)
  await eventually(() => expect(task.counts).toEqual({ zeebe_jobs_completed: 1 }))
  expect([task.sent.length, zeebe.calls('CompleteJob').length, task.stalls.size]).toEqual([1, 2, 0])
})

test('a job that is cancelled meanwhile is counted and let go', async () => {
  const zeebe = await standIn()
  const [job] = jobs(zeebe, 1)
  const task = await start(zeebe, {}, { send: async () => zeebe.engine.jobs.cancel(job!) })
  await eventually(() => expect(task.counts).toEqual({ zeebe_jobs_gone: 1 }))
})

test('a job with a bad header uses up its retries, but one that Kafka refuses is not sent again', async () => {
  const zeebe = await standIn()
  const [refused, half] = [...jobs(zeebe, 1, 'a b'), ...jobs(zeebe, 1, 'good,bad')]
  const send = async ({ topic }) => (topic === 'bad' ? Promise.reject(new RecordError('Too large')) : undefined)
  const task = await start(zeebe, {}, { send })
  await eventually(() => expect(zeebe.engine.jobs.incidents).toHaveLength(2))
  expect(refused).toMatchObject({ activations: 3, errorMessage: expect.stringContaining('"a b"') })
  expect(half).toMatchObject({ activations: 1, errorMessage: 'Too large' })
  expect(task.counts).toEqual({ zeebe_jobs_failed: 4 })
})

test("a fault that is not the job's fails the task and costs the job no retry", async () => {
  const zeebe = await standIn()
  const [job] = jobs(zeebe, 1)
  const task = await start(zeebe, {}, { send: () => Promise.reject(new Error('Not authorized')) })
  await expect(task.running).rejects.toThrow('Not authorized')
  expect(job).toMatchObject({ state: 'activatable', retries: 3 })
})

test('a poll that the gateway refuses for good fails the task with its words', async () => {
  const zeebe = await standIn()
  const task = await start(zeebe, { 'zeebe.client.worker.tenantIds': 'north' })
  await expect(task.running).rejects.toThrow(/INVALID_ARGUMENT.*multi-tenancy is disabled/)
})

test('promise 5: a stop finishes the jobs that were sent, and hands back those that were not', async () => {
  const zeebe = await standIn()
  const kafka = gate()
  const [first] = jobs(zeebe, 1)
  // The clock goes back at the stop, so that the last poll counts as young however slow this machine is.
  const clock = clockAhead(60_000)
  let late
  let stopped
  const stopInMidPoll = () => {
    if (first!.activations === 0 || late) return false
    ;[late] = jobs(zeebe, 1)
    clock.mockRestore()
    stopped = task.stop()
    return false
  }
  zeebe.inject('ActivateJobs', { when: stopInMidPoll })
  const task = await start(zeebe, { 'zeebe.client.job.timeout': '60000' }, { send: kafka.wait })
  await eventually(() => expect(late).toMatchObject({ activations: 1, state: 'activatable', retries: 3 }))
  kafka.open()
  await stopped
  expect(first!.state).toBe('completed')
  expect(task.sent).toHaveLength(1)
})

test('close ends a run whose completions cannot get through', async () => {
  const zeebe = await standIn()
  zeebe.inject('CompleteJob', { code: 'UNAVAILABLE' })
  jobs(zeebe, 20)
  const task = await start(zeebe)
  await eventually(() => expect(task.stalls.get('completing jobs')).toContain('UNAVAILABLE'))
  await task.source.close!()
  await task.running
  expect([task.counts, task.stalls.size]).toEqual([{}, 0])
  await eventually(() => expect(zeebe.engine.jobs.polls).toBe(0))
})

test('a gateway without long polling is not polled in a tight loop', async () => {
  const zeebe = await standIn()
  zeebe.inject('ActivateJobs', { when: (request) => !(request.requestTimeout = '-1') })
  await start(zeebe)
  await eventually(() => expect(zeebe.calls('ActivateJobs').length).toBeGreaterThan(3))
  const [first, , , fourth] = zeebe.calls('ActivateJobs')
  expect(fourth!.at - first!.at).toBeGreaterThan(250)
})
