import type { JSX } from 'preact'
import { useMemo, useRef, useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { ProgressSummary } from '../api/types.ts'
import { conditionOf } from '../health.ts'
import { remember } from '../history.ts'
import { POLL_MS, useEvent, useIsAdmin, useLoad } from '../hooks.ts'
import { Choice, Empty, Form, Outage, Plot, State, Title } from '../parts/basics.tsx'
import { NEW_LINK, connectorLink } from '../route.ts'
import { NONE, count, rate } from '../words.ts'
import { FILTERS, type Filter, type Row, rowsOf, search } from './rows.ts'

async function readSummaries(signal: AbortSignal): Promise<Map<string, ProgressSummary>> {
  const summaries = await api.summaries(signal)
  for (const [name, summary] of summaries) remember(name, summary.rate)
  return summaries
}

export function ListPage(): JSX.Element {
  const statuses = useLoad(api.statuses, '', { everyMs: POLL_MS })
  const summaries = useLoad(readSummaries, '', { everyMs: POLL_MS })
  const rows = useMemo(() => statuses.data && rowsOf(statuses.data, summaries.data), [statuses.data, summaries.data])
  const isAdmin = useIsAdmin()
  return (
    <>
      <div class="row spread">
        <Title text="Connectors" />
        {isAdmin && (
          <a class="button primary" href={NEW_LINK}>
            New connector
          </a>
        )}
      </div>
      <Outage error={statuses.error ?? summaries.error} />
      {rows?.length === 0 && (
        <Empty title="No connectors yet">
          <p>A sink delivers records from Kafka to another system. A source brings them in.</p>
        </Empty>
      )}
      {rows && rows.length > 0 && <Listing rows={rows} />}
    </>
  )
}

function Listing({ rows }: { rows: readonly Row[] }): JSX.Element {
  const [text, setText] = useState('')
  const [filter, setFilter] = useState<Filter>('All')
  const box = useRef<HTMLInputElement>(null)
  useEvent(document, 'keydown', (event) => {
    if ((event as KeyboardEvent).key !== '/' || event.target === box.current) return
    event.preventDefault()
    box.current?.select()
  })
  const found = search(rows, text)
  const shown = found.filter(FILTERS[filter])
  const options = (Object.keys(FILTERS) as Filter[]).map((name): [Filter, JSX.Element] => [
    name,
    <>
      {name} <span class="muted">{count(found.filter(FILTERS[name]).length)}</span>
    </>,
  ])

  return (
    <>
      <Form class="row spread" onSubmit={() => shown[0] && location.assign(connectorLink(shown[0].status.name))}>
        <input
          ref={box}
          type="search"
          aria-label="Find a connector"
          aria-keyshortcuts="/"
          placeholder="Find a connector (press /)"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Choice label="Show" options={options} value={filter} onChange={setFilter} />
      </Form>
      {shown.length === 0 ? <Empty title="No connector matches" /> : <Table rows={shown} />}
    </>
  )
}

function Table({ rows }: { rows: readonly Row[] }): JSX.Element {
  return (
    <table class="card connectors">
      <thead>
        <tr>
          <th>Name</th>
          <th>State</th>
          <th class="number wide">Tasks</th>
          <th class="number">Lag</th>
          <th class="number wide">Throughput</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Line key={row.status.name} {...row} />
        ))}
      </tbody>
    </table>
  )
}

function Line({ status: { name, type, tasks }, progress, condition, reasons }: Row): JSX.Element {
  const running = tasks.filter((task) => conditionOf(task) === 'running').length
  return (
    <tr>
      <th scope="row">
        <a href={connectorLink(name)}>{name}</a> <span class="muted">{type}</span>
        {reasons[0] && <p class="reason muted">{reasons[0].split('\n', 1)}</p>}
      </th>
      <td>
        <State condition={condition} />
      </td>
      <td class="number wide">{tasks.length > 0 ? `${running} of ${tasks.length}` : NONE}</td>
      <td class="number">{count(progress?.lag)}</td>
      <td class="number wide">
        {condition === 'stopped' ? (
          NONE
        ) : (
          <div class="throughput">
            <Plot name={name} />
            {rate(progress?.rate)}
          </div>
        )}
      </td>
    </tr>
  )
}
