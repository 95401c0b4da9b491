import fc from 'fast-check'
import { place } from '../../../src/cluster/assignment.ts'
import { chooseApplier, decideSeats } from '../../../src/cluster/placement.ts'

const run = { seed: 11, numRuns: 500 }
const jobsOf = (counts, needs: string[] = []) =>
  counts.flatMap((count, c) =>
    Array.from({ length: count }, (_, task) => ({ id: `c${c}-${task}`, connector: `c${c}`, needs })),
  )

/** Connectors, and workers that own some of their tasks in any way at all. */
const situations = fc
  .tuple(
    fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 8 }),
    fc.integer({ min: 1, max: 6 }),
    fc.infiniteStream(fc.nat(7)),
  )
  .map(([counts, size, picks]) => {
    const jobs = jobsOf(counts)
    const workers = Array.from({ length: size }, (_, at) => ({
      id: `w${at}`,
      plugins: new Set<string>(),
      owned: [] as string[],
    }))
    for (const job of jobs) workers[picks.next().value]?.owned.push(job.id)
    return { counts, jobs, workers }
  })

const loadsOf = (placed, workers) =>
  workers.map(({ id }) => [...placed.values()].filter((owner) => owner === id).length)

test('every task has one owner, and loads are within one', () => {
  fc.assert(
    fc.property(situations, ({ jobs, workers }) => {
      const placed = place(jobs, workers)
      const loads = loadsOf(placed, workers)
      expect([...placed.keys()].sort()).toEqual(jobs.map(({ id }) => id).sort())
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1)
    }),
    run,
  )
})

test('the fewest tasks move', () => {
  fc.assert(
    fc.property(situations, ({ jobs, workers }) => {
      const placed = place(jobs, workers)
      const moves = workers.flatMap(({ id, owned }) => owned.filter((job) => placed.get(job) !== id)).length
      const busiestFirst = workers.map(({ owned }) => owned.length).sort((a, b) => b - a)
      const quota = (rank) => Math.floor(jobs.length / workers.length) + (rank < jobs.length % workers.length ? 1 : 0)
      expect(moves).toBe(busiestFirst.reduce((sum, load, rank) => sum + Math.max(0, load - quota(rank)), 0))
    }),
    run,
  )
})

test("with a free choice, a connector's tasks are on different workers", () => {
  fc.assert(
    fc.property(situations, ({ counts, jobs, workers }) => {
      const placed = place(
        jobs,
        workers.map((worker) => ({ ...worker, owned: [] })),
      )
      const spreads = counts.map(
        (_, c) => new Set(jobs.filter((job) => job.connector === `c${c}`).map(({ id }) => placed.get(id))).size,
      )
      expect(spreads).toEqual(counts.map((count) => Math.min(count, workers.length)))
    }),
    run,
  )
})

test('a new worker takes one task of each connector', () => {
  const jobs = jobsOf([2, 2])
  const placed = place(jobs, [
    { id: 'old', plugins: new Set(), owned: jobs.map(({ id }) => id) },
    { id: 'new', plugins: new Set(), owned: [] },
  ])
  expect([placed.get('c0-0') !== placed.get('c0-1'), placed.get('c1-0') !== placed.get('c1-1')]).toEqual([true, true])
})

const stored = (counts, needs: string[] = []) =>
  counts.map((tasks, c) => ({
    name: `c${c}`,
    tasks,
    needs,
    config: {},
    target: 'STARTED',
    revision: 0,
    declared: false,
  }))
const report = (worker, owned: string[] = [], more = {}) =>
  [worker, { worker, plugins: [], owned, draining: [], ...more }] as const
const round = (connectors, reports, more = {}) =>
  decideSeats({ connectors, reports: new Map(reports), delayMs: 0, now: 0, ...more })

test('a task is never granted while another worker holds it, and two rounds settle all', () => {
  fc.assert(
    fc.property(situations, ({ counts, workers }) => {
      const first = round(
        stored(counts),
        workers.map(({ id, owned }) => report(id, owned)),
      )
      for (const { id, owned } of workers)
        for (const job of owned) expect([id, undefined]).toContain(first.seats[job]!.member)
      const kept = (id) => Object.keys(first.seats).filter((job) => first.seats[job]!.member === id)
      const second = round(
        stored(counts),
        workers.map(({ id }) => report(id, kept(id))),
      )
      expect(Object.values(second.seats).filter(({ member }) => !member)).toEqual([])
    }),
    run,
  )
})

test('a task that is still winding up has no seat', () => {
  const { seats, draining } = round(stored([1]), [report('a', [], { draining: ['c0-0'] }), report('b')])
  expect([seats['c0-0']!.member, draining]).toEqual([undefined, ['c0-0']])
})

test('tasks go only where their plugins are', () => {
  const reports = [report('a'), report('b', [], { plugins: ['x'] })]
  expect(Object.values(round(stored([3], ['x']), reports).seats).map(({ member }) => member)).toEqual(['b', 'b', 'b'])
  expect(round(stored([1], ['y']), reports).seats['c0-0']).toEqual({ why: expect.stringContaining('No worker has') })
})

test('with a scheduled delay, a task waits for its worker, but no longer than that', () => {
  const next = (previous, now, reports) => round(stored([2]), reports, { previous, now, delayMs: 100 })
  const gone = next(round(stored([2]), [report('a', ['c0-0']), report('b', ['c0-1'])]), 0, [report('a', ['c0-0'])])
  expect(gone.seats['c0-1']).toEqual({ worker: 'b', keptUntil: 100, why: expect.any(String) })
  expect(next(gone, 50, [report('a', ['c0-0'])]).seats['c0-1']!.keptUntil).toBe(100)
  expect(next(gone, 50, [report('a', ['c0-0']), report('0'), report('b')]).seats['c0-1']!.member).toBe('b')
  expect(next(gone, 100, [report('a', ['c0-0'])]).seats['c0-1']!.member).toBe('a')
})

test('connector files are applied only when all that have some agree', () => {
  const applier = (...digests) => chooseApplier(new Map(digests.map((files, at) => report(`w${at}`, [], { files }))))
  expect(applier(undefined, 'x', 'x')).toEqual({ member: 'w1', files: 'x' })
  expect(applier('x', 'y')).toBeUndefined()
})
