interface Reading {
  readonly at: number
  readonly rate: number
}

const KEPT_MS = 300_000
const LEAST_SPAN_MS = 10_000
/** A longer silence, such as while the tab was hidden, is drawn as a gap. */
const GAP_MS = 15_000

const histories = new Map<string, Reading[]>()

export function remember(name: string, rate: number, at = Date.now()): void {
  histories.set(name, [...historyOf(name).filter((reading) => reading.at > at - KEPT_MS), { at, rate }])
}

export function historyOf(name: string): readonly Reading[] {
  return histories.get(name) ?? []
}

/** SVG paths in a 100 by 100 box, with the newest reading at the right and the highest at the top. */
export function plot(readings: readonly Reading[]): { line: string; area: string; peak: number } {
  const end = readings.at(-1)?.at ?? 0
  const span = Math.max(end - (readings[0]?.at ?? 0), LEAST_SPAN_MS)
  const peak = Math.max(0, ...readings.map(({ rate }) => rate))
  const runs: [number, number][][] = []
  for (const [index, { at, rate }] of readings.entries()) {
    if (at - (readings[index - 1]?.at ?? -Infinity) > GAP_MS) runs.push([])
    runs.at(-1)!.push([tenths(100 - ((end - at) / span) * 100), tenths(100 - (rate / (peak || 1)) * 100)])
  }
  return {
    peak,
    // The empty step makes a lone reading show as a dot.
    line: runs.map((run) => `M${run.join(' ')}h0`).join(''),
    area: runs.map((run) => `M${run[0]![0]},100 ${run.join(' ')}V100Z`).join(''),
  }
}

function tenths(number: number): number {
  return Math.round(number * 10) / 10
}
