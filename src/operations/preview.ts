import { type Entry, type Sink, type Value, errorMessage } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'
import type { KafkaRecord } from '../kafka/index.ts'
import type { Plan, SinkPlan } from '../runtime/plan/plan.ts'
import { decode } from '../runtime/sink/decode.ts'
import { partsOf } from '../runtime/sink/mapper.ts'
import { encode } from '../runtime/source/encode.ts'
import type { Stages } from '../runtime/stages.ts'
import { TimeSlice, finishesWithin } from '../runtime/waiting.ts'
import type { Preview, PreviewedRecord } from './answers.ts'
import { shownJson, shownRecord, storedRecord } from './content.ts'
import { type Sample, lastRecords, recordOf } from './samples.ts'
import { type Host, Workbench } from './workbench.ts'

type Outcome = Pick<PreviewedRecord, 'entries' | 'output' | 'error'>

const PATIENCE_MS = 15_000
const SHOWN_ENTRIES = 100
const MOST_ANSWER_BYTES = 16 << 20

/** Runs samples, or the last records of a sink's topics, through a plan's real pipeline. Writes and commits nothing. */
export function preview(plan: Plan, host: Host, input: readonly Sample[] | number): Promise<Preview> {
  return Workbench.use(plan, host, async (bench) => {
    const { scrub } = plan
    let steps: PreviewedRecord['steps'][number][] = []
    const first = plan.type === 'sink' ? 'converters' : 'source'
    const stages = await bench.stages((record, name = first) =>
      steps.push({ name, record: record && shownRecord(record, scrub) }),
    )
    const sink = plan.type === 'sink' ? ((await bench.connector()) as Sink) : undefined
    const raws =
      typeof input === 'number'
        ? await fetchLast(bench, input)
        : input.map((sample, index) => recordOf(sample, index, plan))
    const records: PreviewedRecord[] = []
    const slice = new TimeSlice()
    let bytes = 0
    for (const [index, raw] of raws.entries()) {
      if (slice.over) await slice.renew()
      steps = []
      const work = sink ? intoSink(stages, sink, raw, plan) : fromSource(stages, raw, (input as Sample[])[index]!, plan)
      const outcome = work.catch((error: unknown): Outcome => ({ entries: [], error: scrub(errorMessage(error)) }))
      if (!(await finishesWithin(outcome, PATIENCE_MS))) throw new RequestError(503, 'A converter has not answered')
      const { topic, partition, offset } = raw
      records.push({ input: { topic, partition, offset, ...storedRecord(raw, scrub) }, steps, ...(await outcome) })
      bytes += JSON.stringify(records.at(-1)).length
      if (bytes > MOST_ANSWER_BYTES)
        throw new RequestError(400, `The preview would be over ${MOST_ANSWER_BYTES >> 20} MiB. Ask for fewer records`)
    }
    return {
      records,
      refused: records.filter(({ error, entries }) => error ?? entries.some((entry) => entry.error)).length,
    }
  })
}

async function fetchLast(bench: Workbench, count: number): Promise<KafkaRecord[]> {
  if (bench.plan.type === 'source')
    throw new RequestError(400, 'A source has no topics to read, so send sample records')
  return lastRecords(await (bench as Workbench<SinkPlan>).shelf(), count)
}

async function intoSink(stages: Stages, sink: Sink, raw: KafkaRecord, { scrub }: Plan): Promise<Outcome> {
  const record = await decode(stages, raw)
  const parts = record ? partsOf(sink, record) : []
  if (parts.length === 1 && parts[0] instanceof Error) throw parts[0]
  const describe = (entry: Entry): Value => sink.describe?.(entry) ?? (entry as Value)
  // Of a long array, the refused elements matter most.
  const shown = [...parts.entries()].filter(([index, part]) => index < SHOWN_ENTRIES || part instanceof Error)
  return {
    entries: shown
      .slice(0, 2 * SHOWN_ENTRIES)
      .map(([index, part]) =>
        part instanceof Error
          ? { error: scrub(`element ${index}: ${part.message}`) }
          : { json: shownJson(describe(part), scrub) },
      ),
  }
}

async function fromSource(stages: Stages, raw: KafkaRecord, sample: Sample, { scrub }: Plan): Promise<Outcome> {
  const headers = Object.entries(sample.headers ?? {}).map(([key, value]) => ({ key, value }))
  const value = sample.value_base64 === undefined ? (sample.value ?? null) : raw.value
  const output = await encode(stages, { topic: raw.topic, timestamp: raw.timestamp, key: sample.key, value, headers })
  return { entries: [], ...(output && { output: { topic: scrub(output.topic), ...storedRecord(output, scrub) } }) }
}
