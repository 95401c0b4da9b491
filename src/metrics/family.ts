import type { Distribution } from './distribution.ts'
import type { WorkerSnapshot } from './snapshot.ts'

type Labels = Readonly<Record<string, string | number>>

/** One line of a scrape, in the shape that prom-client takes. */
export interface Sample {
  readonly metricName?: string
  readonly labels: Labels
  readonly value: number
}

/** A metric, and how to read its samples from a subject such as a task. */
export interface Family<Subject> {
  readonly name: string
  readonly help: string
  readonly type: 'counter' | 'gauge' | 'histogram'
  read(subject: Subject, labels: Labels): Iterable<Sample>
}

export type WorkerFamily = Family<WorkerSnapshot>

/** Undefined leaves the series out. */
type Read<Subject, Value> = (subject: Subject) => Value | undefined

function numeric(type: 'counter' | 'gauge') {
  return <Subject>(name: string, help: string, valueOf: Read<Subject, number>): Family<Subject> => ({
    name,
    help,
    type,
    read(subject, labels) {
      const value = valueOf(subject)
      return value === undefined ? [] : [{ labels, value }]
    },
  })
}

export const counter = numeric('counter')
export const gauge = numeric('gauge')

/** A text, as a label on a gauge of 1. That is how the JMX exporter shows Java's. */
export function text<Subject>(name: string, label: string, help: string, of: Read<Subject, string>): Family<Subject> {
  return {
    name,
    help,
    type: 'gauge',
    read(subject, labels) {
      const value = of(subject)
      return value === undefined ? [] : [{ labels: { ...labels, [label]: value }, value: 1 }]
    },
  }
}

export function histogram<Subject>(
  name: string,
  help: string,
  of: (subject: Subject) => Distribution,
): Family<Subject> {
  const bucket = `${name}_bucket`
  return {
    name,
    help,
    type: 'histogram',
    // All at once, since the counts move on while a scrape gives way to other work.
    read(subject, labels) {
      const { bounds, counts, count, sum } = of(subject)
      let below = 0
      return [
        ...Array.from(counts, (inBucket, index) => ({
          metricName: bucket,
          labels: { ...labels, le: bounds[index] ?? '+Inf' },
          value: (below += inBucket),
        })),
        { metricName: `${name}_sum`, labels, value: sum },
        { metricName: `${name}_count`, labels, value: count },
      ]
    },
  }
}

/** Reads the families from each part of a subject, such as each task of a worker, under that part's labels. */
export function each<Subject, Part>(
  partsOf: (subject: Subject) => Iterable<Part>,
  labelsOf: (part: Part) => Labels,
  families: readonly Family<Part>[],
): Family<Subject>[] {
  return families.map((family) => ({
    ...family,
    *read(subject, labels) {
      for (const part of partsOf(subject)) yield* family.read(part, { ...labels, ...labelsOf(part) })
    },
  }))
}
