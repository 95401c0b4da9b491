import { uniqueName } from '../kafka.ts'
import { type GorseApi, NO_TIME } from './api.ts'
import { type GorseSinks, json } from './connectors.ts'

/** What records leave in Gorse. Runs against the stand-in and against the real API, each test under its own ids. */
export function testStoredRows(sinks: GorseSinks, api: GorseApi): void {
  const { config } = api

  function scene() {
    const p = `${uniqueName('t')}-`
    const click = { type: 'click', user_id: `${p}u1`, item_id: `${p}i1`, value: 1, time: '2024-01-01T00:00:00Z' }
    return { p, click, held: () => api.holdings(p) }
  }

  test.concurrent.each(['1', '2', '500'])('three equal clicks make 3 at batch size %s', async (size) => {
    const { click, held } = scene()
    await sinks.run([await sinks.topic('feedback', json(click, click, click))], { ...config, 'gorse.batch.size': size })
    expect((await held()).feedback).toMatchObject([{ FeedbackType: 'click', UserId: 'u1', ItemId: 'i1', Value: 3 }])
  })

  test.concurrent('promise 4: the last record of an item or a user wins', async () => {
    const { p, held } = scene()
    const lamp = (price: number, IsHidden: boolean) => ({ ItemId: `${p}lamp-4`, IsHidden, Labels: { price } })
    const items = await sinks.topic('items', json(lamp(10, false), lamp(8, true)))
    const users = await sinks.topic(
      'users',
      json([
        { uid: `${p}u1`, comment: 'old' },
        { uid: `${p}u1`, comment: 'new' },
      ]),
    )
    await sinks.run([items, users], config)
    expect(await held()).toMatchObject({
      items: [{ ItemId: 'lamp-4', IsHidden: true, Labels: { price: 8 }, Timestamp: NO_TIME }],
      users: [{ UserId: 'u1', Comment: 'new' }],
    })
  })

  test.concurrent('overwritten feedback is the same after a replay', async () => {
    const { click, held } = scene()
    const topic = await sinks.topic(
      'feedback',
      json({ ...click, value: 5 }, { ...click, value: 2, time: '2023-01-01' }),
    )
    for (let run = 0; run < 2; run++) {
      await sinks.run([topic], { ...config, 'gorse.feedback.mode': 'overwrite' })
      expect((await held()).feedback).toMatchObject([{ Value: 2, Timestamp: '2023-01-01T00:00:00Z' }])
    }
  })

  test.concurrent.each([
    ['the default', {}],
    ['StringConverter', { 'value.converter': 'org.apache.kafka.connect.storage.StringConverter' }],
    ['ByteArrayConverter', { 'value.converter': 'org.apache.kafka.connect.converters.ByteArrayConverter' }],
  ])('promise 6: booleans, long numbers and any script arrive through %s', async (_, converter) => {
    const { p, held } = scene()
    const labels = '{"in_stock":true,"sku":7300000000000000123,"price":10.0}'
    const value = `\ufeff{"iid":"${p}灯","hidden":1,"labels":${labels},"categories":[12345678901234567890]}\r\n`
    await sinks.run([await sinks.topic('items', [value])], { ...config, ...converter })
    expect((await held()).items).toMatchObject([
      {
        ItemId: '灯',
        IsHidden: true,
        Labels: { in_stock: 'true', sku: '7300000000000000123', price: 10 },
        Categories: ['12345678901234567890'],
      },
    ])
  })

  test.concurrent("times arrive in UTC, a missing one is the record's, and an ambiguous one is refused", async () => {
    const { click, held } = scene()
    const times = [1704164645.5, 1745400600000, '2025-06-03T08:15:00.000+0200', undefined, '23-04-2025 09:30']
    const values = json(...times.map((time, index) => ({ ...click, type: `t${index}`, time })))
    const topic = await sinks.topic(
      'feedback',
      values.map((value) => ({ value, timestamp: '1750000000123' })),
    )
    expect(await sinks.runTolerant([topic], config)).toEqual([
      { value: values[4], reason: expect.stringContaining('gorse.timestamp.format') },
    ])
    const stored = [
      '2024-01-02T03:04:05.5Z',
      '2025-04-23T09:30:00Z',
      '2025-06-03T06:15:00Z',
      '2025-06-15T15:06:40.123Z',
    ]
    expect((await held()).feedback.map((row) => row.Timestamp)).toEqual(stored)

    await sinks.run([topic], { ...config, 'gorse.timestamp.format': 'dd-MM-yyyy HH:mm' })
    expect((await held()).feedback.map((row) => row.Timestamp)).toEqual([...stored, '2025-04-23T09:30:00Z'])
  })

  test.concurrent('a struct with a Connect Timestamp is read', async () => {
    const { p, held } = scene()
    const fields = [
      { field: 'item_id', type: 'string' },
      { field: 'created_at', type: 'int64', name: 'org.apache.kafka.connect.data.Timestamp', version: 1 },
      { field: 'comment', type: 'string', optional: true },
    ]
    const value = { schema: { type: 'struct', fields }, payload: { item_id: `${p}i1`, created_at: 86_400_000 } }
    await sinks.run([await sinks.topic('items', json(value))], {
      ...config,
      'value.converter': 'org.apache.kafka.connect.json.JsonConverter',
    })
    expect((await held()).items).toMatchObject([{ ItemId: 'i1', Timestamp: '1970-01-02T00:00:00Z', Comment: '' }])
  })

  test.concurrent('mappings take the key, a header, a constant and the topic', async () => {
    const { p, held } = scene()
    const topic = await sinks.topic('taps', [{ key: `${p}u1`, headers: { sku: `${p}i1` }, value: '{}' }])
    await sinks.run([topic], {
      ...config,
      'gorse.entity': 'feedback',
      'field.feedback_type': 'record:topic',
      'field.user_id': 'record:key',
      'field.item_id': 'header:sku',
      'field.value': 'const:2',
    })
    expect((await held()).feedback).toMatchObject([{ FeedbackType: topic, UserId: 'u1', ItemId: 'i1', Value: 2 }])
  })

  test.concurrent(
    'promise 2: bad records go to the dead-letter topic, and their siblings are stored once',
    async () => {
      const { click, held } = scene()
      const values = [...json(click, { ...click, item_id: null }, [click, { ...click, value: 'high' }, click]), '']
      const topic = await sinks.topic('feedback', [...values, ...json(click)])
      const letters = await sinks.runTolerant([topic], config)
      expect(letters.map((letter) => letter.value)).toEqual(values.slice(1))
      expect(letters[0]!.reason).toMatch(new RegExp(`${topic}.*0.*1: field\\.item_id`))
      expect(letters[1]!.reason).toContain('element 1: field.value')
      expect((await held()).feedback).toMatchObject([{ Value: 4 }])
    },
  )

  test.concurrent("feedback on a topic guessed to hold users never wipes a user's labels", async () => {
    const { p, click, held } = scene()
    const user = { user_id: `${p}u1`, labels: ['vip'] }
    const topic = await sinks.topic('users', json(user, click, { ...user, labels: ['vip', 1] }))
    expect((await sinks.runTolerant([topic], config)).map((letter) => letter.reason)).toEqual([
      expect.stringContaining('gorse.entity'),
      expect.stringContaining('field.labels'),
    ])
    expect((await held()).users).toMatchObject([{ UserId: 'u1', Labels: ['vip'] }])
  })

  test.concurrent.each([
    ['skip', [{ IsHidden: false, Comment: 'kept' }], 1],
    ['hide', [{ IsHidden: true, Comment: 'kept' }], 1],
    ['delete', [], 0],
  ])('a tombstone under gorse.tombstones=%s', async (action, items, feedback) => {
    const { p, click, held } = scene()
    const id = `${p}lamp 4?#%:é`
    await sinks.run([await sinks.topic('feedback', json({ ...click, item_id: id }))], config)
    const topic = await sinks.topic('items', [...json({ iid: id, comment: 'kept' }), { key: id, value: null }])
    await sinks.run([topic], { ...config, ...(action !== 'skip' && { 'gorse.tombstones': action }) })
    expect(await held()).toMatchObject({ items, feedback: { length: feedback } })
  })
}
