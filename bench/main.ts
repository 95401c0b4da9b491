// Runs Millrace and Java Connect in turn on the same broker, records and targets. See docs/performance.md.
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir, totalmem } from 'node:os'
import { join } from 'node:path'
import { errorMessage } from '../src/api/index.ts'
import { KAFKA_VERSION, startBroker } from '../src/dev/broker.ts'
import { cleanUp } from '../test/support/cleanup.ts'
import { findJava } from '../test/support/maven.ts'
import { attempt } from '../test/support/programs.ts'
import { type Options, USAGE, readOptions } from './options.ts'
import type { Table } from './report.ts'
import { timeMs } from './usage.ts'
import { Bench, type Workload } from './workload.ts'
import { SECTIONS } from './workloads/index.ts'

async function describeMachine(): Promise<string> {
  const java = /version "(.+?)"/.exec((await attempt([await findJava(), '-version'])).stderr)![1]
  const hardware = `${cpus().length} cores of ${cpus()[0]!.model}, ${Math.round(totalmem() / 2 ** 30)} GB`
  return `${hardware}; Node ${process.versions.node}, Java ${java}, Kafka ${KAFKA_VERSION}.\n`
}

/** A workload that fails costs only its own rows. */
async function runWorkload(workload: Workload, table: Table, options: Options, kafka: string): Promise<void> {
  const withJava = !workload.alone && (workload.plugins !== 'upstream' || options.hasUpstream)
  const sides = options.sides.filter(({ isJava }) => withJava || !isJava)
  if (sides.length === 0) return
  try {
    const ms = await timeMs(() => workload.run(new Bench({ ...options, kafka }, sides, workload.plugins, table)))
    console.error(`${workload.id} took ${Math.round(ms / 1000)} s`)
  } catch (error) {
    console.error(`${workload.id} FAILED: ${errorMessage(error)}`)
    process.exitCode = 1
  }
  await cleanUp()
}

async function runAll(options: Options, kafka: string): Promise<void> {
  for (const { table, workloads } of SECTIONS) {
    for (const workload of workloads)
      if (options.only.has(workload.id)) await runWorkload(workload, table, options, kafka)
  }
}

/** Ctrl-C still prints what has been measured. */
async function report(options: Options, kafka: string): Promise<void> {
  const machine = await describeMachine()
  await Promise.race([runAll(options, kafka), once(process, 'SIGINT').then(() => (process.exitCode = 130))])
  console.log([machine, ...SECTIONS.map(({ table }) => table.toString())].filter(Boolean).join('\n'))
}

async function main(): Promise<void> {
  const options = readOptions()
  if (!options) return console.log(USAGE)
  if (process.platform !== 'linux') throw new Error('The benchmark reads CPU time and memory from /proc, on Linux')
  if (options.kafka) return report(options, options.kafka)
  const dataDir = mkdtempSync(join(tmpdir(), 'millrace-bench-'))
  const broker = await startBroker({ dataDir, properties: { 'log.segment.delete.delay.ms': '0' }, log: console.error })
  await report(options, broker.address).finally(broker.kill)
  rmSync(dataDir, { recursive: true })
}

await main().catch((error: unknown) => {
  console.error(errorMessage(error))
  process.exitCode = 2
})
process.exit()
