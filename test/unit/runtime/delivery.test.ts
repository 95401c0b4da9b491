import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { OutcomeUnknownError, RecordError, RetriableError } from '../../../src/api/index.ts'
import { parseSettings } from '../../../src/config/settings.ts'
import { TaskStats } from '../../../src/metrics/task-stats.ts'
import { commonSettings } from '../../../src/runtime/plan/connector-settings.ts'
import { RateLimit } from '../../../src/runtime/rate-limit.ts'
import { Delivery } from '../../../src/runtime/sink/delivery.ts'
import { Ledger } from '../../../src/runtime/sink/ledger.ts'
import { Stalls } from '../../../src/runtime/stalls.ts'
import { Tolerance } from '../../../src/runtime/tolerance.ts'
import { Changes, deferred } from '../../../src/runtime/waiting.ts'
import { silentLog as log } from '../../support/plugin.ts'
import { eventually } from '../../support/wait.ts'

const heldLease = { held: true, whenHeld: async () => {} }

/** Runs records, each a list of entries, through everything between `prepare` and the commit. */
function deliver(sink, records, { config = {}, lease = heldLease, letters = true } = {}) {
  const { settings } = parseSettings(commonSettings, {
    'errors.tolerance': 'all',
    'errors.retry.delay.max.ms': '0',
    ...config,
  })
  const stats = new TaskStats()
  const ledger = new Ledger({ topic: 't', partition: 0, offset: 0 })
  const dead: [number, string[]][] = []
  const failures: Error[] = []
  const write = async ({ offset }, refusals) => void dead.push([offset, refusals.map(({ message }) => message)])
  const delivery = new Delivery(
    {
      sink: { ...sink, batch: { ageMs: 0, ...sink.batch } },
      plugin: 'test',
      stats,
      log,
      lease,
      stalls: new Stalls(log, () => {}),
      rate: new RateLimit(settings),
      longestWaitMs: 0,
      tolerance: new Tolerance(settings, letters, stats, log),
      deadLetters: letters ? { write } : undefined,
    },
    () => {},
    (error) => failures.push(error as Error),
  )
  records.forEach((parts, offset) => {
    delivery.accept(
      ledger.open({ topic: 't', partition: 0, offset, timestamp: 0, key: null, value: null, headers: [] })!,
      parts,
    )
    if (offset % 3 === 0) delivery.pump()
  })
  delivery.pump()
  return { delivery, ledger, dead, failures, stats, done: () => delivery.changes.until(() => ledger.settled) }
}

const GROUPS = ['first', 'second']
const entries = fc.record({
  group: fc.constantFrom(...GROUPS),
  key: fc.constantFrom('a', 'b', 'c', undefined),
  barrier: fc.nat(15).map((roll) => roll === 0),
  bad: fc.nat(9).map((roll) => roll === 0),
})
const limits = fc.record({ entries: fc.integer({ min: 1, max: 6 }), inFlight: fc.integer({ min: 1, max: 4 }) })

test('promises 2 and 4: good entries are stored once and in order, and bad ones are dead-lettered, at any batch size', async () => {
  const cases = fc.tuple(
    fc.array(fc.array(entries, { maxLength: 3 }), { maxLength: 25 }),
    limits,
    fc.boolean(),
    fc.infiniteStream(fc.nat(3)),
  )
  await fc.assert(
    fc.asyncProperty(cases, async ([shapes, batch, merges, delays]) => {
      let id = 0
      const records = shapes.map((parts) => parts.map((part) => ({ ...part, ids: [id++] })))
      const all = records.flat()
      const times = new Map<number, { began: number; ended: number; rank: number }>()
      let clock = 0
      const sink = {
        batch,
        groups: GROUPS,
        merge: merges ? (a, b) => ({ ...a, bad: a.bad || b.bad, ids: [...a.ids, ...b.ids] }) : undefined,
        async write(written) {
          const began = clock++
          const keys = written.flatMap(({ key }) => key ?? [])
          expect([
            written.length <= batch.entries,
            new Set(written.map(({ group }) => group)).size,
            new Set(keys).size,
          ]).toEqual([true, 1, keys.length])
          for (let turns = delays.next().value; turns > 0; turns--) await setImmediate()
          if (written.some(({ bad }) => bad)) throw new RecordError('bad')
          const ended = clock++
          for (const each of written.flatMap(({ ids }) => ids)) {
            expect(times.has(each)).toBe(false)
            times.set(each, { began, ended, rank: times.size })
          }
        },
      }
      const { done, dead, failures } = deliver(sink, records)
      await done()

      const good = all.filter(({ bad }) => !bad).map((entry) => ({ ...entry, ...times.get(entry.ids[0]!)! }))
      expect([failures, times.size]).toEqual([[], good.length])
      expect(dead.map(([offset]) => offset).sort((a, b) => a - b)).toEqual(
        records.flatMap((parts, offset) => (parts.some(({ bad }) => bad) ? offset : [])),
      )
      const misordered = good.flatMap((later, index) =>
        good.slice(0, index).filter((earlier) => {
          if (earlier.barrier || later.barrier || earlier.group < later.group) return earlier.ended > later.began
          if (earlier.group !== later.group || earlier.key === undefined || earlier.key !== later.key) return false
          return earlier.rank > later.rank || (earlier.began !== later.began && earlier.ended > later.began)
        }),
      )
      expect(misordered).toEqual([])
    }),
    { seed: 5, numRuns: 400 },
  )
})

test('an earlier group goes first even when its entry came later in the batch', async () => {
  const order: string[] = []
  const sink = {
    batch: { entries: 10, inFlight: 4 },
    groups: GROUPS,
    write: ([{ group }]) => setImmediate().then(() => order.push(group)),
  }
  await deliver(sink, [[{ group: 'second' }], [{ group: 'first' }]]).done()
  expect(order).toEqual(GROUPS)
})

test("a bad element is named by its index, and its siblings' record gets one dead letter", async () => {
  const stored: unknown[] = []
  const write = async (written) => {
    if (written.some(({ n }) => n === 2)) throw new RecordError('no')
    stored.push(...written.map(({ n }) => n))
  }
  const { done, dead } = deliver({ batch: { entries: 10 }, write }, [
    [{ n: 0 }, new RecordError('unmapped'), { n: 2 }, { n: 3 }],
  ])
  await done()
  expect([stored, dead]).toEqual([[0, 3], [[0, ['element 1: unmapped', 'element 2: no']]]])
})

test('a target that pushes back gets one call at a time, not one for each waiting entry', async () => {
  let calls = 0
  const write = async () => {
    await setImmediate()
    if (++calls <= 155) throw new RetriableError('busy')
  }
  const { done, stats, dead } = deliver(
    { batch: { inFlight: 100 }, write },
    Array.from({ length: 300 }, () => [{}]),
  )
  const began = Date.now()
  await done()
  // After two rounds of 100 and 50, each of the five further refusals has had its own wait of at least 25 ms.
  expect([stats.delivered, stats.retries, dead, Date.now() - began >= 125]).toEqual([300, 155, [], true])
})

test('a write of unknown outcome waits for readiness, is repeated three times, and then fails the task', async () => {
  const calls: string[] = []
  const sink = {
    write: async () => {
      calls.push('write')
      throw new OutcomeUnknownError('timed out')
    },
    ready: async () => {
      if (calls.push('ready') === 2) throw new Error('starting')
    },
  }
  const { failures, stats, ledger } = deliver(sink, [[{}]])
  await eventually(() => expect(failures).toHaveLength(1))
  expect(calls.join(' ')).toBe('write ready ready write ready write ready write')
  expect([failures[0]!.name, stats.possibleRepeats, ledger.offset]).toEqual(['OutcomeUnknownError', 3, 0])
})

test('with no dead-letter topic, the hundredth refusal in a row fails the task', () => {
  const bad = (count) => Array.from({ length: count }, () => [new RecordError('no')])
  const { failures, stats } = deliver({ write: async () => {} }, [...bad(99), [{}], ...bad(100)], { letters: false })
  expect([stats.tolerated, failures.map(({ message }) => message)]).toEqual([
    198,
    [expect.stringContaining('100 records in a row')],
  ])
})

test('no write starts while the lease has lapsed', async () => {
  const changes = new Changes()
  const lease = { held: false, whenHeld: () => changes.until(() => lease.held).then(() => {}) }
  const heldAtWrite: boolean[] = []
  const { done } = deliver({ write: async () => void heldAtWrite.push(lease.held) }, [[{}]], { lease })
  await setImmediate()
  lease.held = true
  changes.notify()
  await done()
  expect(heldAtWrite).toEqual([true])
})

test('a drain cancels a write that overruns its deadline, and leaves the record unsettled', async () => {
  let cancelled = false
  const write = (_, signal) => new Promise(() => signal.addEventListener('abort', () => (cancelled = true)))
  const { delivery, ledger } = deliver({ write }, [[{}]])
  await delivery.drain(20)
  expect([cancelled, ledger.offset]).toEqual([true, 0])
})

test('the rate limit is shared by the tasks, and caps batches too', async () => {
  const sizes: number[] = []
  const config = { 'rate.limit.per.second': '400', 'tasks.max': '2' }
  const began = performance.now()
  await deliver(
    { batch: { entries: 500 }, write: async (written) => void sizes.push(written.length) },
    Array.from({ length: 80 }, () => [{}]),
    { config },
  ).done()
  expect([sizes, performance.now() - began >= 240]).toEqual([[20, 20, 20, 20], true])
})

test('promise 8: a few small records that each keep a whole fetch alive fill the task', async () => {
  const answer = deferred()
  const { delivery, ledger, done } = deliver({ write: () => answer.promise }, [])
  const accept = (offset, fetch) => {
    const record = { topic: 't', partition: 0, offset, timestamp: 0, key: null, headers: [] }
    delivery.accept(ledger.open({ ...record, value: fetch.subarray(0, 10) })!, [{}])
  }
  const large = Buffer.alloc(40 << 20)
  for (let offset = 0; offset < 100; offset++) accept(offset, large)
  expect(delivery.full).toBe(false)
  accept(100, Buffer.alloc(1 << 20))
  expect(delivery.full).toBe(true)
  delivery.pump()
  answer.resolve()
  await done()
  expect(delivery.full).toBe(false)
})
