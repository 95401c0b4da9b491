import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { hasStatus } from '../api/http.ts'
import { api } from '../api/index.ts'
import type { Status } from '../api/types.ts'
import { discardDraft } from '../config/draft.ts'
import { useAction } from '../hooks.ts'
import { Button, Notice } from '../parts/basics.tsx'
import { Confirm } from '../parts/dialog.tsx'
import { announce, report } from '../parts/toast.tsx'
import { LIST_LINK } from '../route.ts'
import { capitalized, moment, plural } from '../words.ts'

const DONE = { pause: 'Paused', resume: 'Resumed', stop: 'Stopped', restart: 'Restarting' }

export function Actions({ status, onDone }: { status: Status; onDone: () => void }): JSX.Element {
  const { name, type, connector } = status
  const [asking, setAsking] = useState<'rewind' | 'delete'>()
  const action = useAction()
  const stopped = connector.state === 'STOPPED'
  const close = (): void => setAsking(undefined)

  const button = (verb: keyof typeof DONE, off = false): JSX.Element => {
    const act = async (): Promise<void> => {
      await report(verb === 'restart' ? api.restart(name) : api.setState(name, verb), `${DONE[verb]} ${name}`)
      onDone()
    }
    return (
      <Button off={off || action.busy} onClick={() => action.run(act)}>
        {capitalized(verb)}
      </Button>
    )
  }
  const remove = async (): Promise<void> => {
    await api.remove(name)
    discardDraft(name)
    announce(`Deleted ${name}`)
    location.assign(LIST_LINK)
  }

  return (
    <div class="row" role="group" aria-label="Actions">
      {button(connector.state === 'RUNNING' ? 'pause' : 'resume')}
      {button('stop', stopped)}
      {button('restart', stopped)}
      {type === 'sink' && <Button onClick={() => setAsking('rewind')}>Rewind…</Button>}
      <Button onClick={() => setAsking('delete')}>Delete…</Button>
      {asking === 'rewind' && <Rewind name={name} onDone={onDone} onClose={close} />}
      {asking === 'delete' && (
        <Confirm title={`Delete ${name}?`} verb="Delete" danger act={remove} onClose={close}>
          <p>Its config is removed. Its offsets stay, so a new connector of this name carries on from them.</p>
        </Confirm>
      )}
    </div>
  )
}

/** A time as a datetime-local input holds it. */
function localTime(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19)
}

function Rewind({ name, onDone, onClose }: { name: string; onDone: () => void; onClose: () => void }): JSX.Element {
  const [time, setTime] = useState(() => localTime(new Date(Date.now() - 3_600_000)))
  const [warning, setWarning] = useState<string>()

  const rewind = async (): Promise<boolean> => {
    const to = new Date(time).getTime()
    try {
      const { partitions } = await api.rewind(name, to, !!warning)
      announce(`Rewound ${plural(partitions.length, 'partition')} to ${moment(to)}`)
      onDone()
      return true
    } catch (error) {
      // The rest of the message is advice for callers of the API.
      const [risk, advice] = (error as Error).message.split(' Send "confirm"')
      if (!hasStatus(error, 409) || advice === undefined) throw error
      setWarning(risk)
      return false
    }
  }

  return (
    <Confirm title={`Rewind ${name}`} verb="Rewind" danger={!!warning} act={rewind} onClose={onClose}>
      <p>Every record from this time on is delivered again.</p>
      <label>
        Time ({Intl.DateTimeFormat().resolvedOptions().timeZone})
        <input type="datetime-local" required step={1} value={time} onInput={(e) => setTime(e.currentTarget.value)} />
      </label>
      {warning && (
        <>
          <Notice tone="warn">{warning}</Notice>
          <label class="row">
            <input type="checkbox" required /> Rewind anyway
          </label>
        </>
      )}
    </Confirm>
  )
}
