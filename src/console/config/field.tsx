import type { JSX } from 'preact'
import { useId } from 'preact/hooks'
import { Button } from '../parts/basics.tsx'
import type { Field } from './fields.ts'

/** Neither of these is the secret itself. */
const NO_SECRET = /^(?:\[hidden\]|\$\{[^{}]*\}?)$/

interface Props {
  field: Field
  value: string | undefined
  errors: readonly string[]
  changed: boolean
  onChange: (value: string | null) => void
}

/** Settings are documented in text with `code` in backticks. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split('`').map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>
}

export function FieldRow({ field, value, errors, changed, onChange }: Props): JSX.Element {
  const { key, definition, choices } = field
  const id = useId()
  const fallback = definition?.default_value ?? ''
  const shared = {
    id,
    value: value ?? '',
    'aria-invalid': errors.length > 0,
    'aria-required': definition?.required,
    'aria-describedby': `${id}-help`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value || null),
  }
  return (
    <div class="field">
      <div class="row">
        <label for={id}>{key}</label>
        {definition?.required && <span class="muted">required</span>}
        {changed && <span class="tag">changed</span>}
      </div>
      {choices.length > 0 ? (
        <select {...shared}>
          <option value="">{fallback ? `Default (${fallback})` : 'Not set'}</option>
          {[...new Set([...choices, value || choices[0]!])].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        // An input would drop the line breaks of a pasted PEM key, and invite the browser to fill in a saved password.
        <textarea
          {...shared}
          rows={1}
          spellcheck={false}
          autocapitalize="off"
          class={definition?.type === 'PASSWORD' && value && !NO_SECRET.test(value) ? 'secret' : undefined}
          placeholder={value === '' ? '(empty)' : fallback}
          onFocus={({ currentTarget }) => value === '[hidden]' && currentTarget.select()}
          onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && event.preventDefault()}
        />
      )}
      {value === '' && (
        <Button kind="quiet" label={`Remove ${key}`} onClick={() => onChange(null)}>
          Remove
        </Button>
      )}
      <div id={`${id}-help`} class="help">
        {errors.map((error) => (
          <p key={error} class="error">
            {error}
          </p>
        ))}
        <Prose text={definition?.documentation ?? ''} />
      </div>
    </div>
  )
}
