import { createHash } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorMessage } from '../../src/api/index.ts'
import { eventually } from '../support/wait.ts'
import { PATIENCE_MS } from './brokers.ts'
import { type Period, type Stream, damageOf, disturbanceIn, greatest, stepsBack } from './checker.ts'
import { lostNotes } from './faults/configs.ts'
import type { Fault, Stage } from './faults/fault.ts'
import { type Rig, startRig } from './rig.ts'
import { type Tally, complaints } from './tally.ts'

/** Frequent records measure gaps finely, and rare ones leave room for several runs at once. */
const TICK_MS = { timed: 100, untimed: 500 }
/** How long before a fault a record may have arrived and still be repeated: as promised, and on a busy machine. */
const REACH_MS = { timed: 1000, untimed: 10_000 }
/** Records that have not come by then, while later ones do, are left for the checker to count. */
const STRAGGLERS_MS = 45_000
/** For each fault, in every stream. A run that moved less proves nothing. */
const LEAST_RECORDS = 1

export interface Options {
  readonly faults: readonly Fault[]
  readonly seed: number
  /** Whether gaps in time are judged, and not just reported. */
  readonly timed: boolean
}

interface Played extends Period {
  readonly fault: Fault
  readonly notes: string[]
  readonly wrong: string[]
}

/** Plays the faults in the seed's order, each from a healed cluster, and then judges all that was seen. */
export async function play(tally: Tally, options: Options): Promise<void> {
  const rig = await startRig()
  const failures = tally.failed
  let passed = false
  try {
    await judge(tally, rig, await strikeAll(rig, options), options)
    passed = tally.failed === failures
  } finally {
    const folder = join(tmpdir(), `millrace-chaos-${process.pid}-${options.seed}`)
    if (!passed) {
      rig.saveLogs(folder)
      console.log(`     The workers' logs are in ${folder}`)
    }
  }
}

async function strikeAll(rig: Rig, { faults, seed, timed }: Options): Promise<Played[]> {
  const played: Played[] = []
  rig.traffic.start(TICK_MS[timed ? 'timed' : 'untimed'])
  await heal(rig, 0)
  const place = ({ name }: Fault): number => picker(`${seed} place of ${name}`)(2 ** 32)
  for (const fault of faults.toSorted((a, b) => place(a) - place(b))) {
    played.push(await strike(fault, { rig, timed, pick: picker(`${seed} ${fault.name}`) }))
  }
  await rig.traffic.stop()
  // What never comes is for the checker to count.
  await rig.traffic.caughtUp(STRAGGLERS_MS, 0).catch(() => {})
  await untilCommitted(rig)
  return played
}

async function judge(tally: Tally, rig: Rig, played: Played[], { seed, timed }: Options): Promise<void> {
  const streams = await rig.traffic.streams()
  for (const each of played) judgeFault(tally, `seed ${seed}, ${each.fault.name}`, each, streams, timed)
  for (const [name, stream] of Object.entries(streams))
    judgeStream(tally, `seed ${seed}, ${name}`, stream, played.length)
  tally.record(`seed ${seed}, configs`, `${rig.notes.size} acknowledged`, await lostNotes(rig))
}

function picker(seed: string): (count: number) => number {
  let draws = 0
  return (count) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % count
}

async function strike(fault: Fault, stage: Omit<Stage, 'note' | 'require'>): Promise<Played> {
  const [notes, wrong]: [string[], string[]] = [[], []]
  const from = Date.now()
  console.log(`     ${new Date(from).toISOString()} ${fault.name}`)
  await fault.strike({
    ...stage,
    note: (figure) => notes.push(figure),
    require: (holds, complaint) => holds || wrong.push(complaint),
  })
  await heal(stage.rig, from).catch((error: unknown) => wrong.push(errorMessage(error)))
  return { fault, from, to: Date.now(), notes, wrong }
}

async function heal(rig: Rig, since: number): Promise<void> {
  await rig.steady()
  const healedAt = Date.now()
  await sleep(1000)
  await rig.traffic.caughtUp(PATIENCE_MS, healedAt)
  await rig.traffic.caughtUp(STRAGGLERS_MS, since)
}

/** By then the dead letters are stored too (promise 2). */
async function untilCommitted({ brokers: { kafka } }: Rig): Promise<void> {
  for (const [group, topic] of [
    ['messages', 'messages'],
    ['gorse', 'feedback'],
    ['gorse', 'users'],
  ] as const) {
    await eventually(async () => {
      const committed = await kafka.committedOffsets(`connect-${group}`, topic)
      for (const { partition, high } of await (await kafka.admin()).fetchTopicOffsets(topic)) {
        if (committed[partition] !== Number(high)) throw new Error(`${topic} is not committed to its end`)
      }
    }, PATIENCE_MS)
  }
}

function judgeFault(tally: Tally, name: string, played: Played, streams: Record<string, Stream>, timed: boolean): void {
  const { fault, notes, wrong } = played
  const each = Object.entries(streams).map(([of, stream]) => ({ of, ...disturbanceIn(stream, played) }))
  const repeated = each.reduce((sum, one) => sum + one.repeated, 0)
  const [reachMs, gapMs] = [greatest(each.map((one) => one.reachMs)), greatest(each.map((one) => one.gapMs))]
  const repeats = repeated > 0 ? `${repeated} repeated, from ${reachMs} ms before` : '0 repeated'
  tally.record(
    name,
    [`longest gap ${gapMs} ms (${each.find((one) => one.gapMs === gapMs)!.of})`, repeats, ...notes].join(', '),
    [
      ...wrong,
      ...complaints({
        'nothing may be repeated': repeated > 0 && !fault.repeats,
        'no key may go back': !fault.repeats && Object.values(streams).some((stream) => stepsBack(stream, played) > 0),
        'the repeats reach too far back': reachMs > REACH_MS[timed ? 'timed' : 'untimed'],
        [`the gap must be under ${fault.gapMs} ms`]: timed && gapMs >= (fault.gapMs ?? Infinity),
      }),
    ],
  )
}

function judgeStream(tally: Tally, name: string, stream: Stream, faults: number): void {
  const { lost, invented, changed, outOfOrder } = damageOf(stream)
  const { repeated } = disturbanceIn(stream, { from: 0, to: Infinity })
  const { length } = stream.sent
  tally.record(
    name,
    `${length} sent, ${lost} lost, ${invented} invented, ${changed} changed, ${outOfOrder} out of order, ${repeated} repeated`,
    complaints({
      'records were harmed': lost + invented + changed + outOfOrder > 0,
      'too little was moved': stream.arrived.length - repeated < LEAST_RECORDS * faults,
    }),
  )
}
