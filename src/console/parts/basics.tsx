import type { ComponentChildren, JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { type Condition, type Tone, toneOf } from '../health.ts'
import { historyOf, plot } from '../history.ts'
import { capitalized, rate } from '../words.ts'

export interface Parent {
  children?: ComponentChildren
}

/** Takes the focus when its page opens, so that a keyboard or a screen reader starts there. */
export function Title({ text }: { text: string }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null)
  useLayoutEffect(() => {
    document.title = `${text} · Millrace`
    scrollTo(0, 0)
    heading.current?.focus({ preventScroll: true })
  }, [text])
  return (
    <h1 ref={heading} tabIndex={-1}>
      {text}
    </h1>
  )
}

interface ButtonProps extends Parent {
  onClick?: () => void
  kind?: 'primary' | 'danger' | 'quiet'
  /** Unlike a disabled button, this one keeps the focus. */
  off?: boolean
  label?: string
  expanded?: boolean
}

/** Without `onClick` it submits its form. */
export function Button({ onClick, kind, off, label, expanded, children }: ButtonProps): JSX.Element {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={kind}
      aria-label={label}
      aria-disabled={off}
      aria-expanded={expanded}
      onClick={(event) => (off ? event.preventDefault() : onClick?.())}
    >
      {children}
    </button>
  )
}

export function Form({ onSubmit, children, ...rest }: Parent & { onSubmit: () => void; class?: string }): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault()
    onSubmit()
  }
  return (
    <form {...rest} onSubmit={submit}>
      {children}
    </form>
  )
}

interface ChoiceProps<T> {
  label: string
  options: readonly (readonly [value: T, text: ComponentChildren])[]
  value: T
  onChange: (value: T) => void
}

export function Choice<T extends string>({ label, options, value, onChange }: ChoiceProps<T>): JSX.Element {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  )
}

export function Badge({ tone, children }: Parent & { tone: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>
}

export function State({ condition }: { condition: Condition }): JSX.Element {
  return <Badge tone={toneOf(condition)}>{capitalized(condition)}</Badge>
}

export function Notice({ tone, children }: Parent & { tone: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  )
}

export function Failure({ error }: { error: Error | undefined }): JSX.Element | null {
  return error ? <Notice tone="bad">{error.message}</Notice> : null
}

/** For what is polled, where the last answer stays on show. */
export function Outage({ error }: { error: Error | undefined }): JSX.Element | null {
  if (!error) return null
  return <Notice tone="warn">{error.message.replace(/\.$/, '')}. What you see may be out of date.</Notice>
}

export function Empty({ title, children }: Parent & { title: string }): JSX.Element {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Plot({ name }: { name: string }): JSX.Element {
  const { line, area, peak } = plot(historyOf(name))
  return (
    <svg
      class={peak > 0 ? 'plot' : 'plot flat'}
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      role="img"
      aria-label={`Recent throughput, at most ${rate(peak)}`}
    >
      <path class="area" d={area} />
      <path class="line" d={line} />
    </svg>
  )
}
