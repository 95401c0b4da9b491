import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { Place, Progress, Status, Task } from '../api/types.ts'
import { conditionOf, healthOf, isProblem, toneOf } from '../health.ts'
import { useIsAdmin } from '../hooks.ts'
import { Button, Notice, Plot, State } from '../parts/basics.tsx'
import { Confirm } from '../parts/dialog.tsx'
import { announce, report } from '../parts/toast.tsx'
import { connectorLink } from '../route.ts'
import { NONE, ago, count, moment, place, rate } from '../words.ts'

const MOST_REASONS = 3
const FIRST_PARTITIONS = 12

interface Props {
  status: Status
  progress: Progress | undefined
  onDone: () => void
}

export function Overview(props: Props): JSX.Element {
  const { status, progress } = props
  const { condition, reasons } = healthOf(status, progress)
  const last = progress?.last_delivery
  return (
    <>
      {reasons.slice(0, MOST_REASONS).map((reason, index) => (
        <Notice key={index} tone={isProblem(condition) ? toneOf(condition) : 'idle'}>
          {reason}
        </Notice>
      ))}
      <Stoppages {...props} />
      <dl class="figures">
        <div class="card">
          <dt>Lag</dt>
          <dd>{count(progress?.lag)}</dd>
        </div>
        <div class="card">
          <dt>Last delivery</dt>
          <dd title={last ? moment(last) : undefined}>{last ? ago(last) : NONE}</dd>
        </div>
        <div class="card">
          <dt>Throughput</dt>
          <dd class="throughput">
            {rate(progress?.rate)}
            <Plot name={status.name} />
          </dd>
        </div>
      </dl>
      <div class="columns">
        <Tasks {...props} />
        {progress && progress.partitions.length > 0 && <Partitions partitions={progress.partitions} />}
      </div>
    </>
  )
}

function Stoppages({ status: { name }, progress, onDone }: Props): JSX.Element | null {
  const [asking, setAsking] = useState<Place>()
  const skip = async (at: Place): Promise<void> => {
    await api.skip(name, at)
    announce(`Skipped ${place(at)}`)
    onDone()
  }
  if (!useIsAdmin()) return null
  return (
    <>
      {progress?.stopped_at.map((at) => (
        <div key={place(at)} class="card padded row spread">
          <p>
            Task {at.task} stopped at <strong>{place(at)}</strong>.
          </p>
          <div class="row">
            <a class="button" href={connectorLink(name, 'config')}>
              Fix the config
            </a>
            <Button onClick={() => setAsking(at)}>Skip this record…</Button>
          </div>
        </div>
      ))}
      {asking && (
        <Confirm
          title="Skip this record?"
          verb="Skip"
          danger
          act={() => skip(asking)}
          onClose={() => setAsking(undefined)}
        >
          <p>The record at {place(asking)} is not delivered. The task carries on with the next one.</p>
        </Confirm>
      )}
    </>
  )
}

function Tasks({ status: { name, tasks }, onDone }: Props): JSX.Element {
  const isAdmin = useIsAdmin()
  const workerOf = (task: Task): string => (task.state === 'UNASSIGNED' ? 'No worker' : task.worker_id)
  const restart = (id: number): void => void report(api.restartTask(name, id), `Restarting task ${id}`).then(onDone)
  const manyReasons = new Set(tasks.map(({ trace }) => trace)).size > 1
  return (
    <section class="stack">
      <h2>Tasks</h2>
      {tasks.length === 0 && <p class="card padded muted">A stopped connector has no tasks.</p>}
      {[...new Set(tasks.map(workerOf))].sort().map((worker) => (
        <table key={worker} class="card">
          <thead>
            <tr>
              <th colSpan={isAdmin ? 3 : 2}>{worker}</th>
            </tr>
          </thead>
          <tbody>
            {tasks
              .filter((task) => workerOf(task) === worker)
              .map((task) => (
                <tr key={task.id}>
                  <th scope="row">
                    Task {task.id}
                    {manyReasons && task.trace && <p class="trace muted">{task.trace}</p>}
                  </th>
                  <td class="fit">
                    <State condition={conditionOf(task)} />
                  </td>
                  {isAdmin && (
                    <td class="fit">
                      <Button kind="quiet" label={`Restart task ${task.id}`} onClick={() => restart(task.id)}>
                        Restart
                      </Button>
                    </td>
                  )}
                </tr>
              ))}
          </tbody>
        </table>
      ))}
    </section>
  )
}

function Partitions({ partitions }: Pick<Progress, 'partitions'>): JSX.Element {
  const [all, setAll] = useState(false)
  const many = partitions.length > FIRST_PARTITIONS
  const shown = many && !all ? partitions.toSorted((a, b) => b.lag - a.lag).slice(0, FIRST_PARTITIONS) : partitions
  return (
    <section class="stack">
      <h2>Partitions</h2>
      <table class="card">
        <thead>
          <tr>
            <th>Topic</th>
            <th class="number">Partition</th>
            <th class="number wide">Committed</th>
            <th class="number wide">End</th>
            <th class="number">Lag</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ topic, partition, committed, end, lag }) => (
            <tr key={`${topic} ${partition}`}>
              <th scope="row">{topic}</th>
              <td class="number">{partition}</td>
              <td class="number wide">{count(committed)}</td>
              <td class="number wide">{count(end)}</td>
              <td class="number">{count(lag)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {many && (
        <Button kind="quiet" expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show those with the most lag' : `Show all ${count(partitions.length)}`}
        </Button>
      )}
    </section>
  )
}
