import fc from 'fast-check'
import { decodeAhead, encodeAhead } from '../../../src/runtime/sink/done-ranges.ts'
import { Ledger } from '../../../src/runtime/sink/ledger.ts'

const encodeRanges = (offset, ranges) => encodeAhead(offset, { ranges, partial: [] })
const decodeRanges = (offset, metadata) => decodeAhead(offset, metadata).ranges
const at = { topic: 't', partition: 0 }
const record = (offset) => ({ ...at, offset, timestamp: 0, key: null, value: null, headers: [] })

test('promises 2 and 5: across any hand-overs, each record is settled once and no commit passes an open one', () => {
  const gaps = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 60 })
  const owners = fc.array(fc.array(fc.boolean(), { maxLength: 60 }), { maxLength: 5 })
  fc.assert(
    fc.property(gaps, owners, (steps, turns) => {
      const log = steps.map((_, index) => steps.slice(0, index + 1).reduce((sum, step) => sum + step))
      const settled: number[] = []
      let committed = { ...at, offset: 0 }
      for (const settles of [...turns, log.map(() => true)]) {
        const ledger = new Ledger(committed)
        const read = log.filter((offset) => offset >= committed.offset).slice(0, settles.length)
        const tickets = read.map((offset) => ledger.open(record(offset)))
        for (const ticket of tickets.filter((each, index) => each && settles[index]).reverse()) {
          ledger.settle(ticket!)
          settled.push(ticket!.record.offset)
        }
        committed = ledger.commit()
        expect(log.filter((offset) => offset < committed.offset && !settled.includes(offset))).toEqual([])
      }
      expect(settled.sort((a, b) => a - b)).toEqual(log)
    }),
    { seed: 3, numRuns: 1000 },
  )
})

test('ranges count only beside the offset that they were committed with', () => {
  const metadata = encodeRanges(10, [[12, 15]])
  expect([decodeRanges(10, metadata), decodeRanges(0, metadata), decodeRanges(10, 'other')]).toEqual([
    [[12, 15]],
    [],
    [],
  ])
})

test("ranges are cut to fit the broker's limit on metadata", () => {
  const ranges = Array.from({ length: 5000 }, (_, index) => [index * 2 + 1, index * 2 + 2] as const)
  const metadata = encodeRanges(0, ranges)
  const kept = decodeRanges(0, metadata)
  expect(metadata.length).toBeLessThan(4096)
  expect(kept).toEqual(ranges.slice(0, Math.max(900, kept.length)))
})

test('the stored entries of a divided record are handed on, even by an owner that does not reach it', () => {
  const first = new Ledger({ ...at, offset: 5 })
  first.open(record(5))
  Object.assign(first.open(record(6))!, { parts: 9, stored: [4, 0, 1] })
  const third = new Ledger(new Ledger(first.commit()).commit())
  expect([third.open(record(5))!.stored, third.open(record(6))]).toMatchObject([
    undefined,
    { parts: 9, stored: [0, 1, 4] },
  ])
})

test('promise 4: what does not fit in the metadata is cut at one offset, for divided records too', () => {
  const ledger = new Ledger({ ...at, offset: 0 })
  const tickets = Array.from({ length: 4000 }, (_, offset) => ledger.open(record(offset))!)
  for (const ticket of tickets) {
    if (ticket.record.offset % 2 === 1) ledger.settle(ticket)
    else Object.assign(ticket, { parts: 2, stored: [0] })
  }
  const next = new Ledger(ledger.commit())
  const known = tickets.map((ticket) => next.open(ticket.record)).map((ticket) => !ticket || !!ticket.stored)
  expect(known.lastIndexOf(true)).toBeGreaterThan(100)
  expect(known.indexOf(false)).toBe(known.lastIndexOf(true) + 1)
})
