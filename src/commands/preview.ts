import { parse } from 'node:path'
import { ConfigError, type Value, errorMessage, parseJson } from '../api/index.ts'
import { readConnectorFile } from '../cluster/connector-files.ts'
import { readConfigText } from '../config/files.ts'
import { Logging, openLogOutput } from '../config/logging.ts'
import { errorsOf } from '../config/settings.ts'
import type { Content, PreviewedRecord } from '../operations/answers.ts'
import { preview as run } from '../operations/preview.ts'
import { MOST_SAMPLES, type Sample, checkedSamples } from '../operations/samples.ts'
import { readSetup } from '../setup.ts'

interface PreviewOptions {
  readonly samples?: string
  readonly records?: string
  readonly last?: string
  readonly worker?: string
  readonly json?: boolean
}

/** Shows what a connector's file makes of some records. Gives 1 if the config or a record is refused. */
export async function preview(file: string | undefined, options: PreviewOptions): Promise<number> {
  if (file === undefined)
    throw new ConfigError('Name a connector file: millrace preview connector.json --samples values.jsonl')
  // Only --last connects to anything.
  const setup = await readSetup(options.worker, options.last ? {} : { 'bootstrap.servers': 'localhost:9092' })
  const [problem] = errorsOf(setup.problems)
  if (problem) throw new ConfigError(problem.message)
  const { name, config } = await readConnectorFile(file)
  const { plan, problems } = await setup.planner.require({ ...config, name })
  const logging = new Logging(await openLogOutput(), 'OFF', plan.scrub)
  const result = await run(plan, { planner: setup.planner, logging }, await inputOf(options))
  for (const { message } of problems) console.error(`warning: ${message}`)
  if (options.json) console.log(JSON.stringify(result, null, 2))
  else
    console.log(
      [...result.records.flatMap(linesOf), `${result.records.length} previewed, ${result.refused} refused`].join('\n'),
    )
  return result.refused > 0 ? 1 : 0
}

async function inputOf({ samples, records, last }: PreviewOptions): Promise<Sample[] | number> {
  if ([samples, records, last].filter(Boolean).length !== 1)
    throw new ConfigError('Give one of --samples, --records and --last')
  if (last) {
    if (/^\d+$/.test(last) && Number(last) >= 1 && Number(last) <= MOST_SAMPLES) return Number(last)
    throw new ConfigError(`--last must be a number from 1 to ${MOST_SAMPLES}`)
  }
  const path = (samples ?? records)!
  const text = await readConfigText(path)
  // A line of a .jsonl file stays text, so that a broken one is refused as it would be in Kafka.
  const items =
    parse(path).ext.toLowerCase() === '.json' ? itemsOf(text, path) : text.split(/[\r\n]/).filter((line) => line.trim())
  if (items.length === 0) throw new ConfigError(`${path} holds no samples`)
  if (samples) return items.map((value) => ({ value }))
  return checkedSamples(
    items.flatMap((item, index) => (typeof item === 'string' ? itemsOf(item, `${path}, record ${index + 1}`) : [item])),
  )
}

function itemsOf(text: string, where: string): Value[] {
  try {
    const document = parseJson(text)
    return Array.isArray(document) ? document : [document]
  } catch (error) {
    throw new ConfigError(`${where}: ${errorMessage(error)}`)
  }
}

function linesOf({ input, steps, entries, output, error }: PreviewedRecord): string[] {
  const line = (label: string, text: string): string => `  ${label.padEnd(12)} ${text}`
  const bytes = (content: Content | null): string =>
    content ? JSON.stringify(content.text ?? `base64:${content.base64}`) : 'null'
  return [
    `${input.topic} ${input.partition}:${input.offset}`,
    ...steps.map(({ name, record }) => line(name, record ? record.value : 'filtered out')),
    ...entries.map((entry) => (entry.error ? line('ERROR', entry.error) : line('sends', entry.json!))),
    ...(output ? [line('writes', `${output.topic} ${bytes(output.key)} ${bytes(output.value)}`)] : []),
    ...(error ? [line('ERROR', error)] : []),
  ]
}
