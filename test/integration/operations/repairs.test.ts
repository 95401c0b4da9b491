import { onCleanUp } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { GORSE_SINK } from '../../support/gorse/connectors.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { numbered, range, sorted } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const kafka = new TestKafka()
const properties = { 'group.id': uniqueName('cluster'), 'plugin.path': TEST_PLUGINS }
const worker = await startWorker(properties)
// It lacks no plugin, but its users let it show the read-only role.
const other = await startWorker({
  ...properties,
  'rest.auth.user.ops.token': 'ops-token',
  'rest.auth.user.eye.token': 'eye-token',
  'rest.auth.user.eye.role': 'read-only',
})
const asOps = { authorization: 'Bearer ops-token' }
const asEye = { authorization: 'Bearer eye-token' }

async function sinkOn(records, configOf, partitions = 1) {
  const name = await kafka.createTopic(uniqueName(), partitions)
  await kafka.produce(name, records)
  const path = `/connectors/${name}`
  const letters = {
    'errors.tolerance': 'all',
    'errors.deadletterqueue.topic.name': `${name}-dead`,
    'errors.deadletterqueue.context.headers.enable': 'true',
  }
  const get = async (route) => (await worker.api.get(`${path}/${route}`).expect(200)).body
  return {
    name,
    path,
    get,
    put: (more = {}) => worker.put(name, { ...configOf(name), ...letters, ...more }),
    post: async (route, body?, code = 200) => (await worker.api.post(`${path}/${route}`).send(body).expect(code)).body,
    stoppedAt: (offset) =>
      eventually(async () =>
        expect((await get('progress')).stopped_at).toEqual([{ task: 0, topic: name, partition: 0, offset }]),
      ),
    caughtUp: () => eventually(async () => expect((await get('progress')).lag).toBe(0)),
  }
}

async function httpSink(records, refuses = (_value) => false, partitions = 1) {
  const target = await startCollector()
  target.onWrite = (batch) =>
    batch.some(({ value }) => refuses(value)) ? { status: 400, text: 'secret-content is wrong' } : undefined
  return { target, ...(await sinkOn(records, (name) => target.sinkConfig(name), partitions)) }
}

async function gorseSink(values) {
  const gorse = await startGorseStandIn()
  const config = (topics) => ({ 'connector.class': GORSE_SINK, topics, 'gorse.entity': 'feedback', ...gorse.config })
  const totals = () =>
    Object.fromEntries([...gorse.store.feedback.values()].map(({ UserId, Value }) => [UserId, Value]))
  return {
    gorse,
    totals,
    ...(await sinkOn(
      values.map((value) => JSON.stringify(value)),
      config,
    )),
  }
}

const click = (user) => ({ type: 'click', uid: user, iid: 'i', value: 1 })

test.concurrent(
  'progress gives lag before the first commit, then rate and last delivery on any worker, and what holds it up',
  async () => {
    const { name, path, target, get, put, caughtUp } = await httpSink(numbered(60), undefined, 2)
    await worker.api
      .post('/connectors')
      .send({ name, initial_state: 'STOPPED', config: target.sinkConfig(name) })
      .expect(201)
    const before = await get('progress')
    expect(before).toMatchObject({ lag: 60, rate: 0, last_delivery: null, waiting_on: ['The connector is stopped'] })
    expect(before.partitions).toMatchObject([0, 1].map((partition) => ({ topic: name, partition, committed: null })))

    await put({ 'tasks.max': '2' })
    await worker.api.put(`${path}/resume`)
    await caughtUp()
    await eventually(async () => {
      await kafka.produce(name, numbered(20))
      const views = [
        await get('progress'),
        (await other.api.get(`${path}/progress`).set(asEye)).body,
        (await other.api.get('/progress').set(asEye)).body[name],
      ]
      expect(views.map(({ rate, last_delivery }) => rate > 0 && Date.now() - last_delivery < 30_000)).toEqual([
        true,
        true,
        true,
      ])
    })

    await caughtUp()
    target.onWrite = () => ({ status: 503, text: 'closed' })
    await kafka.produce(name, numbered(1))
    const stalled = { lag: 1, waiting_on: [expect.stringMatching(/^Task \d is stalled: Retrying since .*closed/)] }
    await eventually(async () =>
      expect([await get('progress'), (await worker.api.get('/progress')).body[name]]).toMatchObject([stalled, stalled]),
    )
  },
)

test.concurrent('dead letters are listed in pages, and the read-only role sees no content', async () => {
  const { name, path, get, put, caughtUp } = await httpSink(
    numbered(7).map((record) => ({ ...record, headers: { h: 'v' } })),
    (value) => value > 1,
  )
  await put()
  await caughtUp()
  const first = await get('dead-letters?limit=3')
  const second = await get(`dead-letters?limit=3&before=${first.next}`)
  expect([[...first.letters, ...second.letters].map(({ id }) => id), second.next]).toEqual([
    ['0:4', '0:3', '0:2', '0:1', '0:0'],
    null,
  ])
  expect(first.letters[0]).toEqual({
    id: '0:4',
    timestamp: expect.any(Number),
    origin: { topic: name, partition: 0, offset: 6 },
    stage: 'TASK_PUT',
    state: 'waiting',
    reason: expect.stringContaining('secret-content is wrong'),
    record: { key: { text: 'k6' }, value: { text: '6' }, headers: [{ key: 'h', value: { text: 'v' } }] },
  })
  const { body } = await other.api.get(`${path}/dead-letters`).set(asEye).expect(200)
  expect(Object.keys(body.letters[0])).toEqual(['id', 'timestamp', 'origin', 'stage', 'state'])
  await other.api.post(`${path}/dead-letters/replay`).set(asEye).expect(403)
})

test.concurrent(
  'a replay delivers each letter once, at its original position, though asked twice and on two workers',
  async () => {
    let bad = (value) => value >= 10
    const { name, path, target, get, put, post, caughtUp } = await httpSink(numbered(1210), (value) => bad(value))
    await put({ 'http.batch': '1', 'http.in.flight': '20' })
    await caughtUp()
    bad = (value) => value === 700
    await put()
    const [{ id }] = (await get('dead-letters?limit=1')).letters
    expect(await post('dead-letters/replay', { ids: [id, '0:99999'] })).toMatchObject({
      delivered: 1,
      failed: 1,
      outcomes: [{ id: '0:99999' }, { id, outcome: 'delivered' }],
    })

    const both = await Promise.all([
      post('dead-letters/replay'),
      other.api
        .post(`${path}/dead-letters/replay`)
        .set(asOps)
        .then(({ body }) => body),
    ])
    expect(sorted(both.map(({ delivered }) => delivered))).toEqual([0, 1198])
    expect(both[0]).toMatchObject({ failed: 1, next: null })
    expect(sorted(target.values())).toEqual(range(1210).filter((value) => value !== 700))
    expect(
      target.records.filter(
        ({ origin, value, headers }) => origin.topic !== name || origin.offset !== value || headers.length > 0,
      ),
    ).toEqual([])

    const failed = both[0].outcomes[0].id
    expect((await get(`dead-letters?limit=1&before=0:${Number(failed.slice(2)) + 1}`)).letters).toMatchObject([
      { state: 'failed', replay_error: 'secret-content is wrong' },
    ])
    bad = () => false
    expect(await post('dead-letters/replay')).toMatchObject({ delivered: 1, failed: 0, passed_over: 1199 })
    expect((await kafka.readTopic(`${name}-dead`)).length).toBe(1200)
  },
)

test.concurrent('two letters for one record are delivered once', async () => {
  let bad = true
  const { target, put, post, caughtUp } = await httpSink(numbered(2), () => bad)
  await put()
  await caughtUp()
  await post('rewind', { to: 0 })
  await caughtUp()
  bad = false
  expect(await post('dead-letters/replay', { ids: ['0:2'] })).toMatchObject({ delivered: 1 })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 1, passed_over: 3 })
  expect(sorted(target.values())).toEqual([0, 1])
})

test.concurrent('a replay that the target breaks off says why, and goes on from there', async () => {
  const { target, put, post, caughtUp } = await httpSink(numbered(3), () => true)
  await put()
  await caughtUp()
  target.onWrite = () => ({ status: 401, text: 'who are you' })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 0, next: '0:0', stopped_because: 'who are you' })
  target.onWrite = undefined
  expect(await post('dead-letters/replay', { from: '0:0' })).toMatchObject({ delivered: 3, next: null })
})

test.concurrent('elements of an array that were stored are not replayed', async () => {
  const { name, totals, get, put, post, caughtUp } = await gorseSink([
    [click('a'), { ...click(null), who: 'b' }, { ...click(null), whom: 'c' }],
  ])
  await put()
  await caughtUp()
  expect([totals(), (await get('dead-letters')).letters[0].elements]).toEqual([{ a: 1 }, [1, 2]])
  await put({ 'field.user_id': 'uid,who' })
  expect(await post('dead-letters/replay')).toMatchObject({
    failed: 1,
    outcomes: [{ reason: expect.stringContaining('element 2') }],
  })
  await put({ 'field.user_id': 'uid,who,whom' })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 1 })
  expect([totals(), (await kafka.readTopic(`${name}-dead`)).length]).toEqual([{ a: 1, b: 1, c: 1 }, 1])
})

test.concurrent('nor are they when the record has several letters, each of which knows of other elements', async () => {
  const { totals, put, post, caughtUp } = await gorseSink([
    [
      { ...click(null), who: 'a' },
      { ...click(null), whom: 'b' },
    ],
  ])
  await put()
  await caughtUp()
  await post('rewind', { to: 0, confirm: true })
  await caughtUp()
  await put({ 'field.user_id': 'who' })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 0, failed: 2 })
  await put({ 'field.user_id': 'who,whom' })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 1, passed_over: 1 })
  expect(totals()).toEqual({ a: 1, b: 1 })
})

test.concurrent('nor when only a later letter knows that they were stored', async () => {
  const { gorse, totals, get, put, post, stoppedAt, caughtUp } = await gorseSink([
    [click('a'), { ...click(null), who: 'bad' }],
  ])
  const lift = gorse.inject({ status: 400, text: 'no', when: ({ body }) => body.includes('bad') })
  await put({ 'errors.tolerance': 'none' })
  await stoppedAt(0)
  await put({ 'errors.tolerance': 'none', 'field.user_id': 'uid,who' })
  await eventually(async () =>
    expect((await get('dead-letters')).letters.map(({ elements }) => elements)).toEqual([[1], undefined]),
  )
  await stoppedAt(0)
  await post('skip')
  await caughtUp()
  lift()
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 1, passed_over: 1 })
  expect(totals()).toEqual({ a: 1, bad: 1 })
})

test.concurrent("letters in Java's format are replayed, as Zeebe messages with the ids of their records", async () => {
  const zeebe = await startZeebeStandIn()
  onCleanUp(() => zeebe.close())
  const scan = (correlationKey) => JSON.stringify({ messageName: 'Scanned', correlationKey })
  const { name, get, put, post, caughtUp } = await sinkOn([scan('live')], (topics) => ({
    'connector.class': 'ZeebeSink',
    topics,
    ...zeebe.config,
  }))
  await put()
  await caughtUp()
  const letter = (value, offset, connector = name) => ({
    value,
    headers: {
      trace: 't-1',
      '__connect.errors.topic': name,
      '__connect.errors.partition': '0',
      '__connect.errors.offset': String(offset),
      '__connect.errors.connector.name': connector,
      '__connect.errors.task.id': '0',
      '__connect.errors.stage': 'VALUE_CONVERTER',
      '__connect.errors.class.name': 'org.apache.kafka.connect.json.JsonConverter',
      '__connect.errors.exception.class.name': 'org.apache.kafka.connect.errors.DataException',
      '__connect.errors.exception.message': 'JsonConverter with schemas.enable requires "schema" and "payload" fields',
      '__connect.errors.exception.stacktrace':
        'org.apache.kafka.connect.errors.DataException: …\n\tat org.apache.kafka',
    },
  })
  await kafka.produce(`${name}-dead`, [
    letter(scan('late'), 7),
    letter(scan('foreign'), 8, 'another'),
    letter(scan('live'), 0),
  ])
  expect((await get('dead-letters')).letters[1]).toMatchObject({
    origin: { topic: name, partition: 0, offset: 7 },
    stage: 'VALUE_CONVERTER',
    reason: expect.stringContaining('schemas.enable'),
    record: { headers: [{ key: 'trace' }] },
  })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 2, failed: 0 })
  // The last letter is for the record that the task published, so Zeebe takes it for a repeat.
  expect(zeebe.messages.map(({ correlationKey, messageId }) => [correlationKey, messageId])).toEqual([
    ['live', `${name}:0:0`],
    ['late', `${name}:0:7`],
  ])
})

test.concurrent('a letter that makes the plugin crash fails alone', async () => {
  let bad = true
  const { target, put, post, caughtUp } = await httpSink(numbered(3), () => bad)
  await put()
  await caughtUp()
  bad = false
  await put({ 'http.crash.at': '1' })
  expect(await post('dead-letters/replay')).toMatchObject({ delivered: 2, failed: 1, next: null })
  expect(sorted(target.values())).toEqual([0, 2])
})

test.concurrent('promise 5: elements stored before one stopped the task are not sent again after the fix', async () => {
  const { name, gorse, totals, put, caughtUp } = await gorseSink([['a', 'b', 'bad', 'c'].map(click)])
  const lift = gorse.inject({ status: 400, text: 'no', when: ({ body }) => body.includes('bad') })
  await put({ 'errors.tolerance': 'none' })
  await worker.waitForState(name, 'FAILED')
  lift()
  await put({ 'errors.tolerance': 'none' })
  await caughtUp()
  expect(totals()).toEqual({ a: 1, b: 1, bad: 1, c: 1 })
})

test.concurrent(
  'a skip passes over exactly the record that stopped the task, whose letter can then be replayed',
  async () => {
    let bad = [5, 25]
    const { name, path, target, put, post, stoppedAt, caughtUp } = await httpSink(numbered(40), (value) =>
      bad.includes(value),
    )
    await put({ 'errors.tolerance': 'none', 'http.batch': '2', 'http.in.flight': '4' })
    await stoppedAt(5)
    expect((await other.api.get(`${path}/status`).set(asEye)).text).not.toContain('secret-content')
    expect(await post('dead-letters/replay')).toMatchObject({ delivered: 0, passed_over: 1 })
    await post('skip', { topic: name, partition: 0, offset: 6 }, 409)
    expect(await post('skip')).toEqual({ skipped: [{ topic: name, partition: 0, offset: 5 }] })
    await stoppedAt(25)
    await other.api.post(`${path}/skip`).set(asOps).send({ topic: name, partition: 0, offset: 25 }).expect(200)
    await caughtUp()
    expect(sorted(target.values())).toEqual(range(40).filter((value) => !bad.includes(value)))
    await post('skip', undefined, 409)
    bad = []
    expect(await post('dead-letters/replay')).toMatchObject({ delivered: 2 })
    expect(sorted(target.values())).toEqual(range(40))
  },
)

test.concurrent.each([
  ['a rewind', (path) => worker.api.post(`${path}/rewind`).send({ to: 0 })],
  ['a reset of the offsets', (path) => worker.api.delete(`${path}/offsets`)],
])('after %s, a skipped record is read like any other', async (_, goBack) => {
  let bad = true
  const { path, target, get, put, post, stoppedAt, caughtUp } = await httpSink(
    numbered(3),
    (value) => bad && value === 1,
  )
  await put({ 'errors.tolerance': 'none' })
  await stoppedAt(1)
  await post('skip')
  await caughtUp()
  bad = false
  await worker.api.put(`${path}/stop`)
  await goBack(path).expect(200)
  expect((await get('dead-letters')).letters).toMatchObject([{ state: 'held' }])
  await worker.api.put(`${path}/resume`)
  await caughtUp()
  expect(sorted(target.values())).toEqual([0, 0, 1, 2, 2])
})

test.concurrent('a record that is too large for the dead-letter topic can be skipped', async () => {
  const large = JSON.stringify('x'.repeat(50_000))
  const { name, path, target, put, post, stoppedAt, caughtUp } = await httpSink(
    ['0', large, '2'],
    (value) => typeof value === 'string',
  )
  await kafka.createTopic(`${name}-dead`, 1, { 'max.message.bytes': '20000' })
  await put()
  await stoppedAt(1)
  expect((await other.api.get(`${path}/status`).set(asEye)).text).not.toContain('secret-content')
  await post('skip')
  await caughtUp()
  expect(sorted(target.values())).toEqual([0, 2])
})

test.concurrent("the read-only role does not see why a source's record was refused", async () => {
  const [name, ends] = [uniqueName(), await startCollector()]
  ends.outbox.push({ topic: name, value: 'secret-content' })
  await worker.put(name, ends.sourceConfig({ 'value.converter': 'IntegerConverter' }))
  expect((await worker.waitForState(name, 'FAILED')).tasks[0]!.trace).toContain('IntegerConverter')
  const { body } = await other.api.get(`/connectors/${name}/status`).set(asEye)
  expect(body.tasks[0].trace).toBe('Stopped by a record that was refused')
})

test.concurrent('a rewind reads again from a time, never skips ahead, and keeps the state', async () => {
  const start = Date.now() - 60_000
  const { name, path, target, put, post, caughtUp } = await httpSink(
    numbered(10).map((record, index) => ({ ...record, timestamp: String(start + index * 1000) })),
  )
  await put()
  await caughtUp()
  await worker.api.put(`${path}/pause`)
  expect(await post('rewind', { to: new Date(start + 6500).toISOString() })).toEqual({
    partitions: [{ topic: name, partition: 0, offset: 7, from: 10 }],
  })
  expect(await post('rewind', { to: Date.now() })).toEqual({ partitions: [] })
  await worker.waitForState(name, 'PAUSED')
  await worker.api.put(`${path}/resume`)
  await eventually(() => expect(target.values().slice(10)).toEqual([7, 8, 9]))
  for (const to of ['2026-05-01 09:00', '01/02/2026', '2026-02-30T00:00Z', 1_780_000_000]) {
    expect((await post('rewind', { to }, 400)).message).toContain('not a clear time')
  }
})

test.concurrent('a rewind of writes that add up must be confirmed', async () => {
  const { totals, put, post, caughtUp } = await gorseSink([click('a')])
  await put()
  await caughtUp()
  expect((await post('rewind', { to: 0 }, 409)).message).toContain('count twice')
  await post('rewind', { to: 0, confirm: true })
  await eventually(() => expect(totals()).toEqual({ a: 2 }))
  await put({ 'gorse.feedback.mode': 'overwrite' })
  await post('rewind', { to: 0 })
  await eventually(() => expect(totals()).toEqual({ a: 1 }))
})
