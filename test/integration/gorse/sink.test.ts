import { createCertificates } from '../../support/certificates.ts'
import { GORSE_SINK, GorseSinks, ROUTE_BY_HEADER, json, tolerant } from '../../support/gorse/connectors.ts'
import { type GorseStandIn, startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { testStoredRows } from '../../support/gorse/stored-rows.ts'
import { eventually } from '../../support/wait.ts'

const [sinks, shared] = await Promise.all([GorseSinks.start(), startGorseStandIn()])

const click = (uid = 'u1') => ({ type: 'click', uid, iid: 'i1', value: 1, time: '2024-01-01T00:00:00Z' })
const clicks = (count: number) => json(...Array.from({ length: count }, (_, index) => click(`u${index}`)))
const values = (gorse: GorseStandIn) => [...gorse.store.feedback.values()].map((row) => row.Value)

function gate() {
  let open = () => {}
  const wait = new Promise<void>((resolve) => (open = resolve))
  return { wait, open }
}

describe('what is stored', () => {
  testStoredRows(sinks, shared.api)
})

describe('validation', () => {
  const base = { 'connector.class': GORSE_SINK, topics: 'feedback', ...shared.config }

  test.each([
    [{ 'gorse.entity': 'feedbak' }, 'feedbak for configuration gorse.entity'],
    [{ topics: 'user-item-clicks' }, 'Set gorse.entity'],
    [{ topics: 'user-clicks' }, 'Set gorse.entity'],
    [{ 'field.user_id': '$.user.id' }, 'field.user_id'],
  ])('%j is refused', async (config, reason) => {
    const { status, body } = await sinks.worker.api.put('/connectors/refused/config').send({ ...base, ...config })
    expect([status, body.message]).toEqual([400, expect.stringContaining(reason)])
  })

  test('a misspelt key gets a warning with the likely one', async () => {
    const topic = await sinks.topic('feedback')
    const misspelt = { 'gorse.bacth.size': '9', [`topic.${topic}.field.userid`]: 'u' }
    const { body } = await sinks.worker.put(topic, { ...base, topics: topic, ...misspelt })
    expect(body.warnings).toEqual([
      expect.stringMatching(/gorse\.bacth\.size.*gorse\.batch\.size/),
      expect.stringMatching(/field\.userid.*field\.user_id/),
    ])
  })

  test.concurrent('a doubtful topic under topics.regex fails the task, whatever the tolerance', async () => {
    const gorse = await startGorseStandIn()
    const topic = await sinks.topic('user-clicks', clicks(1))
    const sink = await sinks.create([topic], {
      ...gorse.config,
      topics: '',
      'topics.regex': topic,
      'errors.tolerance': 'all',
    })
    await sink.says('FAILED', /Set gorse\.entity/)
    expect([await sink.committed(), gorse.writes]).toEqual([0, []])
  })

  test.concurrent('the entity goes by the name that a router gives the topic', async () => {
    const gorse = await startGorseStandIn()
    await sinks.run([await sinks.topic('user-clicks', clicks(1))], {
      ...gorse.config,
      transforms: 'route',
      'transforms.route.type': 'org.apache.kafka.connect.transforms.RegexRouter',
      'transforms.route.regex': '.+',
      'transforms.route.replacement': 'feedback',
    })
    expect(values(gorse)).toEqual([1])
  })
})

describe('refusals', () => {
  test.concurrent("promise 2: a row that Gorse refuses is found, and the reason has Gorse's words", async () => {
    const gorse = await startGorseStandIn()
    gorse.inject({ status: 400, text: 'no such comment', when: ({ body }) => body.includes('odd') })
    const [bad] = json([click('u3'), { ...click('other'), comment: 'odd' }])
    const topic = await sinks.topic('feedback', [...clicks(20), bad!])
    expect(await sinks.runTolerant([topic], gorse.config)).toEqual([
      { value: bad, reason: expect.stringMatching(new RegExp(`${topic}.*20: element 1: .*400.*no such comment`)) },
    ])
    expect(values(gorse).sort((a, b) => a - b)).toEqual([...Array<number>(19).fill(1), 2])
  })

  test.concurrent('without tolerance, a bad record fails the task and is not committed', async () => {
    const topic = await sinks.topic('users', json({ name: 'Ann' }))
    const sink = await sinks.create([topic], shared.config)
    await sink.says('FAILED', new RegExp(`${topic}.*field\\.user_id`))
    expect(await sink.committed()).toBe(0)
  })

  test.concurrent(
    'promise 7: a wrong key fails the task, sends nothing to the dead-letter topic, and is not shown',
    async () => {
      const letters = await sinks.topic('dead')
      const config = { ...shared.config, ...tolerant(letters), 'gorse.api.key': 'wrong-hunter2' }
      const sink = await sinks.create([await sinks.topic('feedback', clicks(1))], config)
      const trace = await sink.says('FAILED', /401.*gorse\.api\.key/)
      expect([await sink.committed(), await sinks.deadLetters(letters)]).toEqual([0, []])
      const { text } = await sinks.worker.api.get(`/connectors/${sink.name}/config`)
      expect(trace + text + sinks.worker.logs()).not.toContain('hunter2')
      await sink.remove()
    },
  )

  test.concurrent('a redirect is not followed', async () => {
    const [gorse, elsewhere] = await Promise.all([startGorseStandIn(), startGorseStandIn()])
    gorse.inject({ status: 307, headers: { Location: `${elsewhere.api.url}/api/feedback` } })
    const sink = await sinks.create([await sinks.topic('feedback', clicks(1))], gorse.config)
    expect(await sink.says('FAILED', /Redirects are not followed/)).toContain(elsewhere.api.url)
    expect([await sink.committed(), elsewhere.requests]).toEqual([0, []])
    await sink.remove()
  })
})

describe('passing faults', () => {
  test.concurrent('promise 9: while Gorse is away the task says so, and then it resumes by itself', async () => {
    const gorse = await startGorseStandIn()
    await gorse.close()
    const letters = await sinks.topic('dead')
    const sink = await sinks.create([await sinks.topic('feedback', clicks(3))], {
      ...gorse.config,
      ...tolerant(letters),
    })
    expect(await sink.says('RUNNING', /ECONNREFUSED/)).toContain(gorse.api.url)
    const lift = gorse.inject({ status: 503, text: 'warming up' })
    await gorse.listen()
    await eventually(() => expect(gorse.writes).not.toEqual([]))
    expect(await sink.committed()).toBe(0)
    lift()
    await sink.caughtUp()
    expect([values(gorse), await sinks.deadLetters(letters)]).toEqual([[1, 1, 1], []])
    await eventually(async () => expect(await sink.task()).not.toHaveProperty('trace'))
  })

  test.concurrent('two tasks write overlapping users through a 500, and none is dead-lettered', async () => {
    const gorse = await startGorseStandIn()
    gorse.inject({ status: 500, text: 'deadlock detected', times: 1 })
    const users = json({ uid: 'a' }, { uid: 'b' })
    const topic = await sinks.topic(
      'users',
      [0, 1].flatMap((partition) => users.map((value) => ({ partition, value }))),
      2,
    )
    expect(await sinks.runTolerant([topic], { ...gorse.config, 'tasks.max': '2' })).toEqual([])
    expect([...gorse.store.users.keys()].sort()).toEqual(['a', 'b'])
  })

  test.concurrent('feedback of unknown outcome is repeated only once Gorse is ready, and counted', async () => {
    const gorse = await startGorseStandIn()
    gorse.inject({ status: 'reset', afterEffect: true, times: 1 })
    gorse.inject({ status: 503, times: 1, when: ({ path }) => path === 'health/ready' })
    const sink = await sinks.create([await sinks.topic('feedback', clicks(1))], gorse.config)
    await sink.caughtUp()
    expect(gorse.requests.map(({ path }) => path)).toEqual(['feedback', 'health/ready', 'health/ready', 'feedback'])
    expect([values(gorse), await sink.metric('millrace_task_possible_repeats_total')]).toEqual([[2], 1])
  })

  test.concurrent('feedback that was stored before a deadlock is not sent again', async () => {
    const gorse = await startGorseStandIn()
    gorse.inject({ status: 500, text: 'pq: deadlock detected', afterEffect: true, times: 1 })
    const sink = await sinks.create([await sinks.topic('feedback', clicks(3))], gorse.config)
    await sink.caughtUp()
    expect([values(gorse), await sink.metric('millrace_task_possible_repeats_total')]).toEqual([[1, 1, 1], 0])
  })

  test.concurrent('feedback that keeps ending in 500 fails the task after three repeats', async () => {
    const gorse = await startGorseStandIn()
    gorse.inject({ status: 500, text: 'cache is down', afterEffect: true })
    const sink = await sinks.create([await sinks.topic('feedback', clicks(1))], gorse.config)
    await sink.says('FAILED', /cache is down/)
    expect([gorse.writes.length, await sink.committed()]).toEqual([4, 0])
  })

  test.concurrent('a connector can be deleted while Gorse hangs', async () => {
    const gorse = await startGorseStandIn()
    const { wait, open } = gate()
    gorse.inject({ wait })
    const sink = await sinks.create([await sinks.topic('feedback', clicks(1))], gorse.config)
    await eventually(() => expect(gorse.writes).toHaveLength(1))
    await sink.remove()
    await sinks.worker.api.get(`/connectors/${sink.name}/status`).expect(404)
    open()
  })
})

describe('requests', () => {
  test.concurrent('are not made for a tombstone, which is counted', async () => {
    const gorse = await startGorseStandIn()
    const sink = await sinks.create([await sinks.topic('items', [{ key: 'i1', value: null }])], gorse.config)
    await sink.caughtUp()
    expect([gorse.requests, await sink.metric('millrace_task_records_ignored_total')]).toEqual([[], 1])
  })

  test.concurrent('store a CloudEvent without data as feedback, and never delete or blank a user for it', async () => {
    const gorse = await startGorseStandIn()
    gorse.store.insertUsers([{ UserId: 'u1', Comment: 'kept' }])
    const event = { specversion: '1.0', id: 'e-1', source: '/shop', type: 'click', subject: 'i1' }
    const records = [{ key: 'u1', value: JSON.stringify(event) }]
    await sinks.run([await sinks.topic('users', records), await sinks.topic('feedback', records)], {
      ...gorse.config,
      'event.reader': 'cloudevents',
      'gorse.tombstones': 'delete',
      'field.feedback_type': 'header:ce_type',
      'field.user_id': 'record:key',
      'field.item_id': 'header:ce_subject',
    })
    expect(await gorse.api.holdings()).toMatchObject({
      users: [{ UserId: 'u1', Comment: 'kept' }],
      feedback: [{ FeedbackType: 'click', UserId: 'u1', ItemId: 'i1' }],
    })
  })

  test.concurrent('hold at most gorse.batch.size rows, four at a time', async () => {
    const gorse = await startGorseStandIn()
    const { wait, open } = gate()
    gorse.inject({ wait })
    const topic = await sinks.topic('feedback', [`[${clicks(100).join(',')}]`])
    const sink = await sinks.create([topic], { ...gorse.config, 'gorse.batch.size': '10' })
    await eventually(() => expect(gorse.peakInFlight).toBe(4))
    open()
    await sink.caughtUp()
    expect(gorse.writes.map(({ body }) => JSON.parse(body).length)).toEqual(Array(10).fill(10))
    expect(gorse.peakInFlight).toBe(4)
  })

  test.concurrent('are spread out by the rate limit, which counts rows', async () => {
    const times: number[] = []
    const gorse = await startGorseStandIn({ onWrite: () => times.push(performance.now()) })
    await sinks.run([await sinks.topic('feedback', clicks(100))], { ...gorse.config, 'rate.limit.per.second': '50' })
    expect(values(gorse)).toEqual(Array(100).fill(1))
    expect(Math.max(...gorse.writes.map(({ body }) => JSON.parse(body).length))).toBe(5)
    expect(times.at(-1)! - times[0]!).toBeGreaterThan(1000)
  })

  test.concurrent('send users and items before the feedback of the same batch', async () => {
    const gorse = await startGorseStandIn({ autoInsert: false })
    // One partition that a transform splits, since order across topics is not promised.
    const topic = await sinks.topic('shop', [
      { value: JSON.stringify(click()), headers: { feedback: '1' } },
      { value: '{"iid":"i1"}', headers: { items: '1' } },
      { value: '{"uid":"u1"}', headers: { users: '1' } },
    ])
    await sinks.run([topic], { ...gorse.config, ...ROUTE_BY_HEADER })
    expect(gorse.writes.at(-1)!.path).toBe('feedback')
    expect(values(gorse)).toEqual([1])
  })

  test.concurrent('go under a path prefix, with mutual TLS and a private CA', async () => {
    const { ca, server, client } = await createCertificates()
    const gorse = await startGorseStandIn({ prefix: '/shop/gorse', tls: { ...server, ca: ca.cert } })
    await sinks.run([await sinks.topic('feedback', clicks(1))], {
      ...gorse.config,
      'gorse.endpoint': `${gorse.api.url}/`,
      'gorse.tls.ca': ca.certFile,
      'gorse.tls.cert': client.cert,
      'gorse.tls.key': client.keyFile,
    })
    expect(values(gorse)).toEqual([1])
  })
})
