import { jest } from '@jest/globals'
import { Distribution } from '../../../src/metrics/distribution.ts'
import { Recent } from '../../../src/metrics/recent.ts'
import { TaskStats } from '../../../src/metrics/task-stats.ts'

afterEach(() => jest.useRealTimers())

test('a value counts for 30 to 60 seconds', () => {
  const [recent, values] = [new Recent(0), new Distribution()]
  values.observe(90)
  expect(recent.read(values, 15_000)).toMatchObject({ avg: 90, max: 90 })
  expect(recent.read(values, 30_000)).toMatchObject({ avg: 90, max: 90 })
  values.observe(10)
  expect(recent.read(values, 45_000)).toMatchObject({ avg: 50, max: 90 })
  expect(recent.read(values, 60_000)).toEqual({ avg: 10, max: 10, rate: 1 / 30 })
  expect(recent.read(values, 90_000)).toEqual({ avg: NaN, max: NaN, rate: 0 })
})

test.each([1, 7, 15, 120])('a steady rate reads the same when scraped every %d s', (interval) => {
  const recent = new Recent(0)
  for (let second = 30; second < 600; second += interval) {
    expect(recent.read({ count: second * 40, sum: 0, max: 0 }, second * 1000).rate).toBeCloseTo(40)
  }
})

test("a task's time is shared out among its states", () => {
  jest.useFakeTimers()
  const stats = new TaskStats()
  for (const [state, ms] of Object.entries({ RUNNING: 500, FAILED: 100, PAUSED: 200 })) {
    stats.enter(state)
    jest.advanceTimersByTime(ms)
  }
  stats.enter('RUNNING')
  jest.advanceTimersByTime(200)
  expect([stats.shareOf('RUNNING'), stats.shareOf('PAUSED')]).toEqual([0.7, 0.2])
})
