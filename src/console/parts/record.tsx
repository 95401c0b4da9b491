import { Fragment, type JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { Content, ShownRecord, StoredRecord } from '../api/types.ts'
import { count } from '../words.ts'
import { Button } from './basics.tsx'

const SHOWN_AT_FIRST = 600
const JSON_TOKEN = /("(?:[^"\\]|\\.)*"?:?|,)/

/** JSON is spaced and coloured as text, never parsed, which would round long numbers. */
export function Code({ text, json }: { text: string; json?: boolean }): JSX.Element {
  const [whole, setWhole] = useState(false)
  const shown = whole ? text : text.slice(0, SHOWN_AT_FIRST)
  return (
    <>
      <code class="content">{json ? shown.split(JSON_TOKEN).map(spaced) : shown}</code>
      {text.length > SHOWN_AT_FIRST && (
        <Button kind="quiet" expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Show less' : `Show all ${count(text.length)} characters`}
        </Button>
      )}
    </>
  )
}

function spaced(token: string): JSX.Element | string {
  if (token === ',') return ', '
  return token.endsWith('":') ? <span class="member">{token} </span> : token
}

function Bytes({ content }: { content: Content | null }): JSX.Element {
  if (!content) return <span class="muted">null</span>
  return (
    <>
      {content.base64 !== undefined && <span class="tag">base64</span>}
      <Code text={content.text ?? content.base64 ?? ''} />
      {content.cut && <span class="tag">cut short</span>}
    </>
  )
}

export type Fact = readonly [label: string, content: JSX.Element | string]

export function Facts({ facts }: { facts: readonly Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(([label, content], index) => (
        <Fragment key={index}>
          <dt>{label}</dt>
          <dd>{content}</dd>
        </Fragment>
      ))}
    </dl>
  )
}

export function storedFacts({ key, value, headers }: StoredRecord): Fact[] {
  return [
    ...(key ? [['Key', <Bytes content={key} />] as const] : []),
    ['Value', <Bytes content={value} />],
    ...headers.map((header) => headerFact(header.key, <Bytes content={header.value} />)),
  ]
}

export function shownFacts({ topic, key, value, headers }: ShownRecord): Fact[] {
  return [
    ['Topic', <Code text={topic} />],
    ['Key', <Code text={key} json />],
    ['Value', <Code text={value} json />],
    ...headers.map((header) => headerFact(header.key, <Code text={header.value} json />)),
  ]
}

function headerFact(name: string, value: JSX.Element): Fact {
  return [
    'Header',
    <>
      <code class="member">{name}: </code>
      {value}
    </>,
  ]
}
