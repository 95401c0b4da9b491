import fc from 'fast-check'
import type { Message } from 'kafkajs'
import { GorseSinks, ROUTE_BY_HEADER } from '../../support/gorse/connectors.ts'
import { startGorse } from '../../support/gorse/gorse.ts'
import { uniqueName } from '../../support/kafka.ts'

const gorse = await startGorse()
const sinks = await GorseSinks.start()

// Few ids, so that most batches repeat a key. Values are quarters, whose sums are exact in any order.
const [UserId, ItemId, Comment] = [fc.constantFrom('a', 'b'), fc.constantFrom('x', 'y'), fc.constantFrom('', 'c', 'd')]
const FeedbackType = fc.constantFrom('click', 'star')
const Value = fc.integer({ min: -4, max: 20 }).map((quarters) => quarters / 4)
const Timestamp = fc.integer({ min: 0, max: 9 }).map((step) => new Date(1.7e12 + step * 500).toISOString())
const Labels = fc.record({ price: Value })

type Row = Record<string, unknown>
interface Step {
  route: 'users' | 'items' | 'feedback'
  rows?: Row[]
  /** The key of a tombstone. */
  gone?: Row
}

const writes = (route: Step['route'], row: fc.Arbitrary<Row>) =>
  fc.array(row, { minLength: 1, maxLength: 3 }).map((rows): Step => ({ route, rows }))
const removals = fc.oneof(
  fc.record({ UserId }).map((gone): Step => ({ route: 'users', gone })),
  fc.record({ ItemId }).map((gone): Step => ({ route: 'items', gone })),
  fc.record({ FeedbackType, UserId, ItemId }).map((gone): Step => ({ route: 'feedback', gone })),
)
const histories = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: writes('users', fc.record({ UserId, Labels, Comment })) },
    { weight: 3, arbitrary: writes('items', fc.record({ ItemId, IsHidden: fc.boolean(), Labels, Timestamp })) },
    {
      weight: 12,
      arbitrary: writes('feedback', fc.record({ FeedbackType, UserId, ItemId, Value, Timestamp, Comment })),
    },
    { weight: 2, arbitrary: removals },
  ),
  { minLength: 15, maxLength: 30 },
)

function prefixed(row: Row, prefix: string): Row {
  const named = ([name, value]: [string, unknown]) => [name, name.endsWith('Id') ? prefix + String(value) : value]
  return Object.fromEntries(Object.entries(row).map(named))
}

/** The reference: every row in a request of its own, made without the sink. */
async function oneByOne(history: Step[], mode: string, itemTombstones: string) {
  const prefix = `${uniqueName()}-`
  const call = async (method: string, path: string, body?: unknown) =>
    expect(await gorse.api.call(method, path, body)).toMatchObject({ status: 200 })
  for (const { route, rows = [], gone } of history) {
    const method = route === 'feedback' && mode === 'overwrite' ? 'PUT' : 'POST'
    for (const row of rows) await call(method, route, [prefixed(row, prefix)])
    if (!gone) continue
    const path = [route.replace(/s$/, ''), ...Object.values(prefixed(gone, prefix))].join('/')
    if (route === 'items' && itemTombstones === 'hide') await call('PATCH', path, { IsHidden: true })
    else await call('DELETE', path)
  }
  return gorse.api.holdings(prefix)
}

/** `cut` is the number of records that are stored before the rest is produced. */
async function throughSink(history: Step[], config: Record<string, string>, cut: number) {
  const prefix = `${uniqueName()}-`
  const records = history.map(({ route, rows, gone }): Message => ({
    headers: { [route]: '' },
    key: gone && JSON.stringify(prefixed(gone, prefix)),
    value: rows ? JSON.stringify(rows.map((row) => prefixed(row, prefix))) : null,
  }))
  const topic = await sinks.topic('shop', records.slice(0, cut))
  const sink = await sinks.create([topic], { ...gorse.config, ...ROUTE_BY_HEADER, ...config })
  await sink.caughtUp()
  await sinks.kafka.produce(topic, records.slice(cut))
  await sink.caughtUp()
  await sink.remove()
  return gorse.api.holdings(prefix)
}

test.each([
  ['add', 'delete', 6],
  ['overwrite', 'hide', 3],
])(
  'promise 4: what Gorse holds never depends on batch size or boundaries (%s, %s)',
  async (mode, itemTombstones, numRuns) => {
    const config = {
      'gorse.feedback.mode': mode,
      'gorse.tombstones': 'delete',
      'topic.items.tombstones': itemTombstones,
    }
    const property = fc.asyncProperty(
      histories,
      fc.integer({ min: 1, max: 7 }),
      fc.nat(14),
      async (history, size, cut) => {
        const [expected, ...results] = await Promise.all([
          oneByOne(history, mode, itemTombstones),
          throughSink(history, config, 0),
          throughSink(history, { ...config, 'gorse.batch.size': String(size) }, cut),
        ])
        expect(results).toEqual([expected, expected])
      },
    )
    await fc.assert(property, { seed: 11, numRuns, endOnFailure: true })
  },
  180_000,
)
