import { quantile } from './usage.ts'

export interface Measure {
  readonly title: string
  /** By default, less is better. */
  readonly better?: 'more' | 'neither'
  /** How many times better than Java it should be, or what it should stay under. */
  readonly goal?: { readonly times: number } | { readonly under: number }
}

/** Samples by side. */
type Samples = Map<string, number[]>

const OURS = 'Millrace'

/** Collects samples, and writes them as one Markdown table. */
export class Table {
  readonly #rows = new Map<string, Map<string, { measure: Measure; samples: Samples }>>()

  /** @param compact gives each workload one line, with Millrace's measures as its columns */
  constructor(
    readonly title: string,
    private readonly compact = false,
  ) {}

  add(workload: string, measure: Measure, side: string, value: number): void {
    const measures = ensure(this.#rows, workload, () => new Map())
    const { samples } = ensure(measures, measure.title, () => ({ measure, samples: new Map() }))
    ensure<number[]>(samples, side, () => []).push(value)
  }

  toString(): string {
    if (this.#rows.size === 0) return ''
    const [head, ...rows] = this.compact ? this.#byWorkload() : this.#byMeasure()
    const lines = rows.map((cells) => `| ${cells.join(' | ')} |`)
    return [`### ${this.title}\n`, `| ${head!.join(' | ')} |`, `${'|-'.repeat(head!.length)}|`, ...lines, ''].join('\n')
  }

  #byWorkload(): string[][] {
    const titles = [...new Set([...this.#rows.values()].flatMap((measures) => [...measures.keys()]))]
    const rows = [...this.#rows].map(([workload, measures]) => [
      workload,
      ...titles.map((title) => summary(measures.get(title)?.samples.get(OURS))),
    ])
    return [['Workload', ...titles], ...rows]
  }

  #byMeasure(): string[][] {
    const all = [...this.#rows].flatMap(([workload, measures]) =>
      [...measures.values()].map((cell, index) => ({ workload: index === 0 ? workload : '', ...cell })),
    )
    const sides = [...new Set(all.flatMap(({ samples }) => [...samples.keys()]))]
    const compared = sides.includes(OURS) && sides.length > 1
    const rows = all.map(({ workload, measure, samples }) => {
      const lead = leadOf(measure, samples)
      return [
        workload,
        measure.title,
        ...sides.map((side) => summary(samples.get(side))),
        ...(compared ? [Number.isFinite(lead) ? `${figure(lead, 2)}x` : ''] : []),
        verdict(measure, lead, median(samples.get(OURS))),
      ]
    })
    return [['Workload', 'Measure', ...sides, ...(compared ? ['Lead'] : []), 'Goal'], ...rows]
  }
}

function ensure<T>(map: Map<string, T>, key: string, create: () => T): T {
  if (!map.has(key)) map.set(key, create())
  return map.get(key)!
}

function median(values: readonly number[] = []): number {
  return quantile(values, 0.5)
}

/** How many times better Millrace does than the better of the Java sides. */
function leadOf({ better }: Measure, samples: Samples): number {
  const theirs = [...samples].filter(([side]) => side !== OURS).map(([, values]) => median(values))
  const ours = median(samples.get(OURS))
  if (better === 'neither' || theirs.length === 0) return NaN
  return better === 'more' ? ours / Math.max(...theirs) : Math.min(...theirs) / ours
}

function verdict({ goal }: Measure, lead: number, ours: number): string {
  if (!goal || Number.isNaN('times' in goal ? lead : ours)) return ''
  const [text, met] =
    'times' in goal ? [`${goal.times}x`, lead >= goal.times] : [`under ${figure(goal.under)}`, ours < goal.under]
  return `${text}: ${met ? 'met' : '**missed**'}`
}

/** The median, and half the range as a share of it. */
function summary(values: readonly number[] | undefined): string {
  if (!values) return ''
  const spread = Math.round((50 * (Math.max(...values) - Math.min(...values))) / median(values))
  return figure(median(values)) + (spread > 0 && Number.isFinite(spread) ? ` ±${spread}%` : '')
}

function figure(value: number, digits = 3): string {
  return value.toLocaleString('en', { maximumSignificantDigits: digits })
}
