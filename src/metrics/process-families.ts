import { getHeapStatistics } from 'node:v8'
import { Distribution } from './distribution.ts'
import { type Family, counter, gauge, histogram } from './family.ts'

const DELAY_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5]
const TICK_MS = 250

let loopDelay: Distribution | undefined

/** Begins with the first scrape, so a worker that nobody watches is not woken. */
function watchLoop(): Distribution {
  const delay = new Distribution(DELAY_SECONDS)
  let last = performance.now()
  setInterval(() => {
    const now = performance.now()
    delay.observe(Math.max(0, now - last - TICK_MS) / 1000)
    last = now
  }, TICK_MS).unref()
  return delay
}

/** Under the usual names. prom-client's own set would wake the process 100 times a second and watch every GC. */
export const processFamilies: readonly Family<unknown>[] = [
  counter('process_cpu_seconds_total', 'User and system CPU time.', () => {
    const { user, system } = process.cpuUsage()
    return (user + system) / 1e6
  }),
  gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss()),
  gauge('process_start_time_seconds', 'When the process started.', () => performance.timeOrigin / 1000),
  gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', () => getHeapStatistics().used_heap_size),
  gauge(
    'nodejs_heap_size_limit_bytes',
    'The most that the heap may grow to.',
    () => getHeapStatistics().heap_size_limit,
  ),
  gauge(
    'nodejs_external_memory_bytes',
    'Buffers and other memory outside the heap.',
    () => getHeapStatistics().external_memory,
  ),
  histogram(
    'millrace_event_loop_delay_seconds',
    'How late a timer fired, sampled four times a second.',
    () => (loopDelay ??= watchLoop()),
  ),
]
