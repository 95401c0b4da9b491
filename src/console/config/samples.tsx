import type { JSX } from 'preact'
import type { Config, Content, DeadLetter, Sample } from '../api/types.ts'
import { ownHeaders } from '../connector/letters.ts'
import { topicsOf } from './fields.ts'

const LETTERS_TRIED = 5
const LABELS = { topic: 'Topic', key: 'Key', value: 'Value', headers: 'Headers, as name: value on each line' }

type TypedSample = Readonly<Record<keyof typeof LABELS, string>>
export const BLANK_SAMPLE: TypedSample = { topic: '', key: '', value: '', headers: '' }

/** The letters that can be sent back whole: a sample's value may be binary, but not its key or headers. */
export function triable(letters: readonly DeadLetter[]): DeadLetter[] {
  const isText = (content: Content | null): boolean => !content?.cut && content?.base64 === undefined
  const whole = ({ record, origin }: DeadLetter): boolean =>
    !!origin &&
    !!record &&
    !record.value?.cut &&
    [record.key, ...ownHeaders(record).map(({ value }) => value)].every(isText)
  return letters.filter(whole).slice(0, LETTERS_TRIED)
}

export function letterSample({ origin, record, timestamp }: DeadLetter): Sample {
  return {
    topic: origin!.topic,
    key: record!.key?.text,
    value: record!.value?.text,
    value_base64: record!.value?.base64,
    headers: Object.fromEntries(ownHeaders(record!).map(({ key, value }) => [key, value?.text ?? null])),
    timestamp: timestamp >= 0 ? timestamp : undefined,
  }
}

/** A sink reads the text itself. A source hands over values, so there JSON stands for what it spells. */
export function typedSamples({ topic, key, value, headers }: TypedSample, config: Config, isSink: boolean): Sample[] {
  if (!key && !value) return []
  const content = (text: string): unknown => (isSink || !text ? text || null : spelled(text))
  const lines = headers.split('\n').filter((line) => line.trim())
  return [
    {
      topic: topic.trim() || topicsOf(config)[0],
      key: content(key),
      value: content(value),
      headers: Object.fromEntries(lines.map(header)),
    },
  ]
}

function header(line: string): [string, string] {
  const [name = '', ...rest] = line.split(':')
  return [name.trim(), rest.join(':').trim()]
}

function spelled(text: string): unknown {
  const { rawJSON } = JSON as { rawJSON?: (digits: string) => unknown }
  try {
    return JSON.parse(text, (_, value: unknown, context?: { source: string }) =>
      typeof value === 'number' && rawJSON ? rawJSON(context!.source) : value,
    )
  } catch {
    return text
  }
}

interface Props {
  sample: TypedSample
  config: Config
  onChange: (sample: TypedSample) => void
}

export function SampleForm({ sample, config, onChange }: Props): JSX.Element {
  return (
    <div class="card padded stack sample">
      {(Object.keys(LABELS) as (keyof TypedSample)[]).map((part) => (
        <label key={part}>
          {LABELS[part]}
          <textarea
            rows={1}
            spellcheck={false}
            placeholder={part === 'topic' ? topicsOf(config)[0] : undefined}
            value={sample[part]}
            onInput={(event) => onChange({ ...sample, [part]: event.currentTarget.value })}
          />
        </label>
      ))}
    </div>
  )
}
