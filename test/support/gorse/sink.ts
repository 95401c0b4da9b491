import { type Sink, type SinkRecord, type Value, errorMessage } from '../../../src/api/index.ts'
import { type GorseEntry, feedbackJson, isRemoval } from '../../../src/connectors/gorse/entries.ts'
import gorse from '../../../src/connectors/gorse/index.ts'
import { onCleanUp } from '../cleanup.ts'
import { openPlugin, sinkRecord } from '../plugin.ts'

/** Opens the sink with no worker around it. Mapping makes no request, so the endpoint may be left out for that. */
export async function openGorseSink(config: Record<string, string> = {}, taskCount = 1): Promise<Sink<GorseEntry>> {
  const sink = await openPlugin(gorse, { 'gorse.endpoint': 'http://gorse.invalid', ...config }, { taskCount })
  onCleanUp(() => sink.close?.())
  return sink
}

/** Gives a function from a record to what Gorse would be sent: a row, a removal, a refusal, or an array of these. */
export async function gorseMapper(
  topic: string,
  config?: Record<string, string>,
): Promise<(value: Value, parts?: Partial<SinkRecord>) => unknown> {
  const sink = await openGorseSink(config)
  return (value, parts) => {
    const entries = sink.prepare(sinkRecord({ topic, value, ...parts }))
    return Array.isArray(entries) ? entries.map(describe) : entries && describe(entries as GorseEntry)
  }
}

function describe(entry: GorseEntry | Error): unknown {
  if (entry instanceof Error) return errorMessage(entry)
  if (isRemoval(entry)) return `${entry.method} ${entry.path}`
  return JSON.parse(entry.group === 'feedback' ? feedbackJson(entry, entry.value, entry.last) : entry.json)
}
