// Loaded into a worker ahead of Millrace. On SIGUSR2 it collects garbage and prints what is left.
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { getHeapSpaceStatistics, queryObjects } from 'node:v8'

const Timeout = setTimeout(() => {}).constructor

async function report() {
  // What one collection finds dead may wait for a finalizer, and is freed only by the next.
  globalThis.gc()
  await sleep(200)
  globalThis.gc()
  const { rss, arrayBuffers } = process.memoryUsage()
  const data = getHeapSpaceStatistics().filter((space) => !space.space_name.startsWith('code'))
  const heap = data.reduce((sum, space) => sum + space.space_used_size, 0)
  // Unlike the list of active resources, this sees timers that do not keep the process alive. It inflates the RSS.
  const timers = process.env.PROBE_TIMERS ? queryObjects(Timeout, { format: 'count' }) : 0
  const descriptors = readdirSync('/dev/fd').length
  console.log(`probe ${JSON.stringify({ rss, heap, buffers: arrayBuffers, timers, descriptors })}`)
}

process.on('SIGUSR2', () => void report())
