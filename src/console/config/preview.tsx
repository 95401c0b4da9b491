import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { Config, DeadLetter, Preview, PreviewedRecord } from '../api/types.ts'
import { TYPING_MS, useLoad } from '../hooks.ts'
import { Badge, Choice, Failure, Notice } from '../parts/basics.tsx'
import { Code, type Fact, Facts, shownFacts, storedFacts } from '../parts/record.tsx'
import { count, place, plural } from '../words.ts'
import { toJson } from './draft.ts'
import { BLANK_SAMPLE, SampleForm, letterSample, triable, typedSamples } from './samples.tsx'

type Origin = 'latest' | 'letters' | 'typed'

type Shown = Preview & { readonly titles: readonly string[] }

const MOST_ENTRIES = 20

interface Props {
  config: Config
  name: string | undefined
  isSink: boolean
  letters: readonly DeadLetter[]
  /** Undefined until the config has been checked. */
  problems: readonly string[] | undefined
}

export function PreviewPane({ config, name, isSink, letters, problems }: Props): JSX.Element {
  const [picked, pick] = useState<Origin>()
  const [typed, setTyped] = useState(BLANK_SAMPLE)
  const tried = triable(letters)
  const origins = [
    ...(tried.length > 0 ? [['letters', 'Dead letters'] as const] : []),
    ...(isSink ? [['latest', 'Latest records'] as const] : []),
    ['typed', 'A sample'] as const,
  ]
  const origin = (origins.find(([each]) => each === picked) ?? origins[0]!)[0]
  const samples = { latest: undefined, letters: tried.map(letterSample), typed: typedSamples(typed, config, isSink) }[
    origin
  ]
  const valid = problems?.length === 0
  const run = async (signal: AbortSignal): Promise<Shown | undefined> => {
    if (!valid) return undefined
    if (samples?.length === 0) return { records: [], refused: 0, titles: [] }
    const answer = await api.preview(config, name, samples, signal)
    const titleOf = ({ input }: PreviewedRecord, index: number): string =>
      origin === 'typed' ? input.topic : place(origin === 'letters' ? tried[index]!.origin! : input)
    return { ...answer, titles: answer.records.map(titleOf) }
  }
  const { data, error, stale } = useLoad(run, JSON.stringify([valid, toJson(config), samples]), { afterMs: TYPING_MS })
  const preview = valid && !error ? data : undefined

  return (
    <section class="stack preview" aria-label="Preview" aria-busy={stale} tabIndex={0}>
      <div class="row spread">
        <h2>Preview</h2>
        {origins.length > 1 && <Choice<Origin> label="Preview with" options={origins} value={origin} onChange={pick} />}
      </div>
      {origin === 'typed' && <SampleForm sample={typed} config={config} onChange={setTyped} />}
      {problems && !valid && (
        <div class="card padded stack">
          <p>The preview starts once the config is valid:</p>
          <ul class="muted problems">
            {problems.map((problem) => (
              <li key={problem}>{problem}</li>
            ))}
          </ul>
        </div>
      )}
      {valid && <Failure error={error} />}
      {preview?.records.length === 0 && (
        <p class="card padded muted">
          {origin === 'latest'
            ? 'Its topics have no records yet. Type a sample instead.'
            : 'Type or paste a value to see what becomes of it.'}
        </p>
      )}
      {preview && preview.records.length > 0 && <Results preview={preview} />}
    </section>
  )
}

function Results({ preview: { records, refused, titles } }: { preview: Shown }): JSX.Element {
  const all = plural(records.length, 'record')
  return (
    <div class="stack results">
      <Notice tone={refused > 0 ? 'warn' : 'good'}>
        {refused > 0 ? `${count(refused)} of ${all} would be refused.` : `${all}, none refused.`} The preview writes
        nothing.
      </Notice>
      <ul class="card letters">
        {records.map((record, index) => (
          <Journey key={index} record={record} title={titles[index]!} />
        ))}
      </ul>
    </div>
  )
}

function Journey({ record, title }: { record: PreviewedRecord; title: string }): JSX.Element {
  const { input, steps, entries, output, error } = record
  const refused = !!error || entries.some((entry) => entry.error)
  const passes = entries.length > 0 || !!output
  return (
    <li>
      <div class="row spread">
        <strong>{title}</strong>
        {refused && <Badge tone="bad">Refused</Badge>}
        {!refused && <Badge tone={passes ? 'good' : 'idle'}>{passes ? 'Accepted' : 'Left out'}</Badge>}
      </div>
      <Facts facts={[...storedFacts(input), ...results(record)]} />
      {steps.length > 0 && (
        <details>
          <summary>{plural(steps.length, 'step')}</summary>
          {steps.map((step, index) => (
            <div key={index} class="step">
              <h3>After {step.name}</h3>
              {step.record ? <Facts facts={shownFacts(step.record)} /> : <p class="muted">Filtered out.</p>}
            </div>
          ))}
        </details>
      )}
    </li>
  )
}

function results({ entries, output, error }: PreviewedRecord): Fact[] {
  const refusal = (reason: string): Fact => ['Reason', <span class="error">{reason}</span>]
  const shown = entries.filter((entry, index) => index < MOST_ENTRIES || entry.error).slice(0, 2 * MOST_ENTRIES)
  const facts = shown.map((entry): Fact =>
    entry.error ? refusal(entry.error) : ['Sends', <Code text={entry.json ?? ''} json />],
  )
  if (entries.length > shown.length) facts.push(['And', `${count(entries.length - shown.length)} more`])
  if (output)
    facts.push(['Writes', <Facts facts={[['Topic', <Code text={output.topic} />], ...storedFacts(output)]} />])
  return error ? [...facts, refusal(error)] : facts
}
