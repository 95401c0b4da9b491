import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { type ConnectRecord, errorKind, errorMessage, narrowFloat } from '../../../src/api/index.ts'
import { kafkaJars, runConnectDriver } from '../connect-data/driver.ts'
import { type TypedWire, canonical, toWire } from '../connect-data/wire.ts'
import type { JavaDriver } from '../maven.ts'
import { openPlugin } from '../plugin.ts'
import { type Step, pluginNamed } from './steps.ts'

export interface StepCase extends Step {
  readonly record: ConnectRecord
}

interface RecordWire {
  topic: string
  partition?: number
  offset?: number
  timestamp: number | null
  key: TypedWire
  value: TypedWire
  headers: (TypedWire & { key: string })[]
}

export interface StepAnswer {
  error?: string
  holds?: boolean
  record?: RecordWire | null
}

export interface Outcome<Case, Answer> {
  input: Case
  java: Answer
  ours: Answer
}

export function transformDriver(...extraJars: string[]): JavaDriver {
  const source = fileURLToPath(new URL('TransformDriver.java', import.meta.url))
  return { source, coordinates: [...kafkaJars('connect-api', 'connect-json', 'connect-transforms'), ...extraJars] }
}

export function recordToWire(record: ConnectRecord): RecordWire {
  return {
    topic: record.topic,
    partition: record.partition,
    offset: record.origin?.offset,
    timestamp: record.timestamp ?? null,
    key: toWire({ value: record.key, schema: record.keySchema }),
    value: toWire({ value: record.value, schema: record.valueSchema }),
    headers: record.headers.map((header) => ({ ...toWire(header), key: header.key })),
  }
}

/** A schemaless number has no width here, so Java's narrower ones are widened. */
export function comparable<T>(answer: T): T {
  const widen = (_: string, node: { [tag: string]: string } | null): unknown => {
    const integer = node?.int8 ?? node?.int16 ?? node?.int32
    if (integer !== undefined) return { int64: integer }
    return node?.float32 === undefined
      ? node
      : { float64: String(narrowFloat(Number(node.float32))).replace(/^0$/, node.float32) }
  }
  return canonical(
    JSON.parse(JSON.stringify(answer), (_, node) =>
      node?.schema === null ? JSON.parse(JSON.stringify(node), widen) : node,
    ) as T,
  )
}

async function runHere({ name, config, record }: StepCase): Promise<StepAnswer> {
  const opened = await openPlugin<never, never, (record: ConnectRecord) => ConnectRecord | boolean | null>(
    pluginNamed(name) as never,
    config,
  ).catch(errorMessage)
  if (typeof opened === 'string') return { error: opened }
  try {
    const result = opened(record)
    return typeof result === 'boolean' ? { holds: result } : { record: result && recordToWire(result) }
  } catch (error) {
    if (errorKind(error) !== 'record') throw error
    return { error: errorMessage(error) }
  }
}

export async function runBoth(cases: StepCase[], ...extraJars: string[]): Promise<Outcome<StepCase, StepAnswer>[]> {
  const requests = cases.map(({ name, config, record }) => ({
    type: pluginNamed(name).name,
    config,
    record: recordToWire(record),
  }))
  const answers = await runConnectDriver<StepAnswer>(transformDriver(...extraJars), requests)
  return Promise.all(
    cases.map(async (input, index) => ({
      input,
      java: comparable(answers[index]!),
      ours: comparable(await runHere(input)),
    })),
  )
}

export type Differences<Case, Answer> = Record<string, (outcome: Outcome<Case, Answer>) => boolean | undefined>

/** Sorts outcomes into agreement, known differences and the rest. Two refusals agree, whatever their words. */
export function sortOutcomes<Case, Answer extends { error?: string }>(
  outcomes: Outcome<Case, Answer>[],
  differences: Differences<Case, Answer>,
): { agreed: Outcome<Case, Answer>[]; seen: string[]; unexplained: string[] } {
  const agreed = outcomes.filter(({ java, ours }) => !java.error && isDeepStrictEqual(java, ours))
  const explained = outcomes
    .filter(({ java, ours }) => !(java.error && ours.error) && !isDeepStrictEqual(java, ours))
    .map((outcome) => ({ outcome, by: Object.keys(differences).find((name) => differences[name]!(outcome)) }))
  const show = (_: string, value: unknown): unknown => (typeof value === 'bigint' ? `${value}n` : value)
  return {
    agreed,
    seen: [...new Set(explained.flatMap(({ by }) => by ?? []))].toSorted(),
    unexplained: explained.filter(({ by }) => !by).map(({ outcome }) => JSON.stringify(outcome, show)),
  }
}

/** The first column of the table under a heading of the manual. */
export function documentedDifferences(heading: string): string[] {
  const page = readFileSync(new URL('../../../docs/transforms.md', import.meta.url), 'utf8')
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`)) ?? ''
  return [...section.matchAll(/^\| (\w.*?|`.+?) +\|/gm)]
    .slice(1)
    .map(([, name]) => name!)
    .toSorted()
}
