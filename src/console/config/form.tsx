import type { JSX } from 'preact'
import { useId, useRef, useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { Config, Validation } from '../api/types.ts'
import { useLoad } from '../hooks.ts'
import { Button, Form } from '../parts/basics.tsx'
import { plural } from '../words.ts'
import { type Draft, edited } from './draft.ts'
import { FieldRow, Prose } from './field.tsx'
import { type Field, byGroup, fieldsOf, matters, suggestions, undeclared } from './fields.ts'

interface Props {
  draft: Draft
  validation: Validation
  isNew: boolean
  /** A new connector's missing values are not errors until the user has been there, or tries to save. */
  showAllErrors: boolean
}

export function SettingsForm({ draft, validation, isNew, showAllErrors }: Props): JSX.Element {
  const { config, changes } = draft
  const plugins = useLoad(api.plugins, '').data ?? []
  const [unfolded, setUnfolded] = useState<readonly string[]>([])
  // A field that is emptied must stay where it is, although validation no longer describes a patterned key then.
  const [touched] = useState(new Set<string>())
  const [seen] = useState(new Map<string, Field>())
  const described = new Map(fieldsOf(validation, plugins).map((field) => [field.key, field]))
  for (const [key, field] of described) seen.set(key, field)
  const fields = [...new Set([...seen.keys(), ...config.keys(), ...touched])]
    .filter((key) => key !== 'connector.class' && (isNew || key !== 'name' || described.get(key)?.errors.length))
    .filter((key) => described.has(key) || config.has(key) || touched.has(key))
    .map((key) => described.get(key) ?? { ...(seen.get(key) ?? undeclared(key)), errors: [] })

  const set = (key: string, value: string | null): void => {
    touched.add(key)
    draft.replace(edited(config, key, value))
  }
  const row = (field: Field): JSX.Element => (
    <FieldRow
      key={field.key}
      field={field}
      value={config.get(field.key)}
      errors={showAllErrors || config.has(field.key) || touched.has(field.key) ? field.errors : []}
      changed={!isNew && changes.has(field.key)}
      onChange={(value) => set(field.key, value)}
    />
  )

  return (
    <div class="card groups">
      {byGroup(fields).map(([group, members]) => {
        const main = members.filter((field) => matters(field, config) || touched.has(field.key))
        const open = unfolded.includes(group)
        const toggle = (): void => setUnfolded(open ? unfolded.filter((each) => each !== group) : [...unfolded, group])
        const more = members.length - main.length
        const offer = open ? 'Show fewer' : `Show ${plural(more, main.length > 0 ? 'more setting' : 'setting')}`
        return (
          <section key={group} class="stack">
            <div class="row spread">
              <h2>{group}</h2>
              {(open || more > 0) && (
                <Button kind="quiet" expanded={open} label={`${offer}: ${group}`} onClick={toggle}>
                  {offer}
                </Button>
              )}
            </div>
            {(open ? members : main).map(row)}
          </section>
        )
      })}
      <AddSetting config={config} onAdd={set} />
    </div>
  )
}

function AddSetting({ config, onAdd }: { config: Config; onAdd: (key: string, value: string) => void }): JSX.Element {
  const plugin = config.get('connector.class') ?? ''
  const hints = suggestions(useLoad((signal) => api.definitions(plugin, signal), plugin).data ?? [], config)
  const [key, setKey] = useState('')
  const [value, setValue] = useState('')
  const first = useRef<HTMLInputElement>(null)
  const id = useId()
  const add = (): void => {
    onAdd(key.trim(), value)
    setKey('')
    setValue('')
    first.current?.focus()
  }
  return (
    <section class="stack">
      <h2>Add a setting</h2>
      <Form class="add" onSubmit={add}>
        <input
          ref={first}
          required
          pattern="[^<>]*[^<>\s][^<>]*"
          title="A key, with your own text in place of any <placeholder>"
          aria-label="Key to add"
          placeholder="Key"
          list={id}
          spellcheck={false}
          value={key}
          onInput={(event) => setKey(event.currentTarget.value)}
        />
        <input
          aria-label="Value to add"
          placeholder="Value"
          autocomplete="off"
          spellcheck={false}
          value={value}
          onInput={(event) => setValue(event.currentTarget.value)}
        />
        <Button>Add</Button>
      </Form>
      <datalist id={id}>
        {[...hints.keys()].map((hint) => (
          <option key={hint} value={hint} />
        ))}
      </datalist>
      <p class="help">
        <Prose text={hints.get(key.trim()) ?? 'Any key: a mapping, a setting for one topic, or a client override.'} />
      </p>
    </section>
  )
}
