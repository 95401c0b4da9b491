import { Table } from '../report.ts'
import type { Workload } from '../workload.ts'
import { handOver } from './hand-over.ts'
import { inputs } from './inputs.ts'
import { manyConnectors } from './many-connectors.ts'
import { connectorScale, offsetScale } from './scale.ts'
import { chains, converters, writers } from './stages.ts'
import { start } from './start.ts'
import { gorseDelayed, gorseInstant, jobLatency, zeebeJobs, zeebeMessages } from './throughput.ts'

interface Section {
  readonly set: 'main' | 'wide'
  readonly table: Table
  readonly workloads: readonly Workload[]
}

export const SECTIONS: readonly Section[] = [
  {
    set: 'main',
    table: new Table('Worker and connectors'),
    workloads: [start, gorseInstant, gorseDelayed, zeebeMessages, zeebeJobs, jobLatency, manyConnectors, handOver],
  },
  { set: 'main', table: new Table('Converters and transforms'), workloads: [converters, writers, chains] },
  { set: 'wide', table: new Table('Other inputs', true), workloads: inputs },
  { set: 'wide', table: new Table('Ten times as much'), workloads: [connectorScale, offsetScale] },
]
