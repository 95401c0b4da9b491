import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { Config, ConnectionTest, DeadLetter, Validation } from '../api/types.ts'
import { TYPING_MS, useAction, useLoad } from '../hooks.ts'
import { Button, Choice, Failure, Notice } from '../parts/basics.tsx'
import { plural } from '../words.ts'
import { type Draft, applied, difference, fromJson, toJson } from './draft.ts'
import { SettingsForm } from './form.tsx'
import { PreviewPane } from './preview.tsx'

const VIEWS = [
  ['form', 'Form'],
  ['json', 'JSON'],
] as const
const CONNECTION_TONES = { ok: 'good', failed: 'bad', untested: 'idle' } as const

interface Props {
  draft: Draft
  /** The stored connector, unless this is a new one. */
  name?: string
  letters?: readonly DeadLetter[]
  save: () => Promise<void>
}

export function Editor({ draft, name, letters = [], save }: Props): JSX.Element {
  const { config, changes } = draft
  const isNew = name === undefined
  const json = toJson(config)
  const checked = useLoad((signal) => api.validate(config, signal), json, { afterMs: TYPING_MS })
  const [view, setView] = useState<'form' | 'json'>('form')
  const [unreadable, setUnreadable] = useState<Error>()
  const [refusals, setRefusals] = useState(0)
  // The JSON view starts again from the config whenever this changes.
  const [resets, setResets] = useState(0)
  const action = useAction<{ json: string; test?: ConnectionTest }>()
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => root.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [refusals])

  const reset = (): void => {
    setUnreadable(undefined)
    setResets(resets + 1)
  }
  const whenValid = (work: () => Promise<ConnectionTest | void>): void =>
    action.run(async () => {
      const validation = await api.validate(config)
      if (validation.error_count === 0) return { json, test: (await work()) ?? undefined }
      // The check that follows typing may not have run yet, and the focus needs a field that is marked.
      checked.put(validation)
      setRefusals(refusals + 1)
      return { json }
    })
  const test = action.data?.json === json ? action.data.test : undefined
  const isSink = checked.data?.configs.some(({ definition }) => definition?.name === 'topics.regex') ?? true
  const blocked = action.busy || !!unreadable

  return (
    <div class="columns editor" ref={root}>
      <div class="stack">
        <div class="row spread">
          <Choice label="Edit as" options={VIEWS} value={view} onChange={(next) => (reset(), setView(next))} />
        </div>
        <Failure error={checked.error} />
        {view === 'json' && <JsonView key={resets} draft={draft} error={unreadable} onError={setUnreadable} />}
        {view === 'form' && checked.data && (
          <SettingsForm draft={draft} validation={checked.data} isNew={isNew} showAllErrors={!isNew || refusals > 0} />
        )}
        {checked.data?.warnings?.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
        <div class="stack save">
          <Failure error={action.error} />
          {test && <Notice tone={CONNECTION_TONES[test.status]}>{test.message}</Notice>}
          <div class="row">
            <Button
              kind="primary"
              off={blocked || changes.size === 0}
              onClick={() => whenValid(() => save().then(reset))}
            >
              {isNew ? 'Create' : 'Save'}
            </Button>
            <Button off={blocked} onClick={() => whenValid(() => api.testConnection(config))}>
              Test connection
            </Button>
            <Button kind="quiet" off={changes.size === 0 && !unreadable} onClick={() => (draft.discard(), reset())}>
              Discard
            </Button>
            <span class="muted" role="status">
              {action.busy ? 'Working…' : summary(checked.data, isNew ? 0 : changes.size)}
            </span>
          </div>
        </div>
      </div>
      <PreviewPane
        config={config}
        name={name}
        isSink={isSink}
        letters={letters}
        problems={checked.error ? undefined : problemsOf(checked.data)}
      />
    </div>
  )
}

function problemsOf(validation: Validation | undefined): string[] | undefined {
  return validation && [...new Set(validation.configs.flatMap(({ value }) => value.errors))]
}

function summary(validation: Validation | undefined, changes: number): string {
  if (validation?.error_count) return `${plural(validation.error_count, 'thing')} to fix`
  return changes > 0 ? plural(changes, 'unsaved change') : ''
}

interface JsonProps {
  draft: Draft
  error: Error | undefined
  onError: (error: Error | undefined) => void
}

function JsonView({ draft, error, onError }: JsonProps): JSX.Element {
  // What is typed stays as it is typed. Its changes are told from the config that it began as.
  const [typed, setTyped] = useState<{ text: string; config: Config }>()
  const type = (text: string): void => {
    const before = typed?.config ?? draft.config
    try {
      const config = fromJson(text)
      draft.replace(applied(draft.config, difference(before, config)))
      setTyped({ text, config })
      onError(undefined)
    } catch (cause) {
      setTyped({ text, config: before })
      onError(cause as Error)
    }
  }
  return (
    <>
      <textarea
        class="json"
        aria-label="Config as JSON"
        aria-invalid={!!error}
        spellcheck={false}
        rows={20}
        value={typed?.text ?? toJson(draft.config)}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <Failure error={error} />
    </>
  )
}
