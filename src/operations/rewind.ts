import type { StoredConnector } from '../cluster/config-state.ts'
import type { ConnectorOffsets } from '../cluster/connector-offsets.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError } from '../cluster/errors.ts'
import type { SinkPlan } from '../runtime/plan/plan.ts'
import type { Rewind } from './answers.ts'
import { readings } from './progress.ts'
import { type Host, Workbench, sinkPlan } from './workbench.ts'

export interface RewindRequest {
  readonly to: string | number
  readonly confirm?: boolean
}

/** 1973 in milliseconds. A smaller number is far more likely a time in seconds. */
const EARLIEST_LIKELY_MS = 1e11
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)$/

function parseTime(written: string | number): number {
  const text = String(written).trim().toUpperCase()
  const [, day, clock, zone] = ISO_TIME.exec(text) ?? []
  // Date.parse would take 30 February for a day in March.
  const real = day && new Date(`${day}T00:00Z`).getUTCDate() === Number(day.slice(-2))
  const time = /^\d{1,15}$/.test(text) ? Number(text) : real ? Date.parse(`${day}T${clock}${zone}`) : NaN
  if (time === 0 || time >= EARLIEST_LIKELY_MS) return time
  throw new RequestError(
    400,
    `${text} is not a clear time. Send one with a zone, such as 2026-05-01T09:00:00Z, or epoch milliseconds; 0 is the beginning`,
  )
}

/** Stops a sink, moves its offsets back to a time, and leaves it in the state that it had. Never moves one forward. */
export async function rewind(
  stored: StoredConnector,
  host: Host,
  { connectors, offsets }: { connectors: Connectors; offsets: ConnectorOffsets },
  request: RewindRequest,
): Promise<Rewind> {
  const { name, target } = stored
  const time = parseTime(request.to)
  return Workbench.use(await sinkPlan(host, stored.config, 'can be rewound'), host, async (bench) => {
    const browser = bench.browser()
    if (!request.confirm)
      await refuseIfAdding(
        bench,
        (await browser.extents()).map(({ topic }) => topic),
      )
    let partitions: Rewind['partitions'] = []
    // Of two rewinds at once, the second finds the sink stopped, and must not stop it again after the first.
    const stops = target !== 'STOPPED'
    if (stops) await connectors.setTarget(name, 'STOPPED')
    try {
      await offsets.change(name, async (group) => {
        const now = await readings(bench, browser)
        const then = await browser.offsetsAt(now, time)
        partitions = then.flatMap((at, index) =>
          at.offset < now[index]!.next ? [{ ...at, from: now[index]!.committed }] : [],
        )
        await group.alter(
          partitions.map((at) => ({
            partition: { kafka_topic: at.topic, kafka_partition: at.partition },
            offset: { kafka_offset: at.offset },
          })),
        )
      })
    } finally {
      if (stops) await connectors.setTarget(name, target)
    }
    return { partitions }
  })
}

async function refuseIfAdding(bench: Workbench<SinkPlan>, topics: readonly string[]): Promise<void> {
  const sink = await bench.connector()
  const known = bench.plan.steps.length > 0 ? [undefined] : topics
  if (!known.some((topic) => sink.addsUp?.(topic))) return
  throw new RequestError(
    409,
    `The writes of ${bench.plan.name} add up, so records that it reads again will count twice. Send "confirm": true to rewind anyway`,
  )
}
