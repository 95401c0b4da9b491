import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { DeadLetter, Replay } from '../api/types.ts'
import { useAction, useIsAdmin } from '../hooks.ts'
import { Badge, Button, Empty, Failure, Notice, Outage } from '../parts/basics.tsx'
import { Confirm } from '../parts/dialog.tsx'
import { type Fact, Facts, storedFacts } from '../parts/record.tsx'
import { connectorLink } from '../route.ts'
import { count, moment, place } from '../words.ts'
import { type Letters, ownHeaders } from './letters.ts'

const STATES = {
  waiting: ['warn', 'Waiting'],
  replayed: ['good', 'Replayed'],
  failed: ['bad', 'Replay failed'],
  held: ['idle', 'Held by its task'],
} as const

function canReplay({ origin, state }: DeadLetter): boolean {
  return origin !== null && (state === 'waiting' || state === 'failed')
}

export function DeadLetters({ name, letters }: { name: string; letters: Letters }): JSX.Element {
  const { data: page, error, older, newer } = letters
  const [ticked, setTicked] = useState<readonly string[]>([])
  const [asking, setAsking] = useState(false)
  const replaying = useAction<Replay>()
  const isAdmin = useIsAdmin()
  if (!page) return <Failure error={error} />
  if (page.topic === null) return <NoTopic />
  if (page.letters.length === 0 && !newer && !page.next) {
    return (
      <Empty title="No dead letters">
        <p>
          Refused records go to <code>{page.topic}</code>.
        </p>
      </Empty>
    )
  }

  const ids = page.letters.filter((letter) => canReplay(letter) && ticked.includes(letter.id)).map(({ id }) => id)
  const tick = (id: string): void => setTicked(ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id])
  const replay = (which?: Parameters<typeof api.replay>[1]): void =>
    replaying.run(() => api.replay(name, which).finally(letters.refresh))

  return (
    <>
      <Outage error={error} />
      <div class="row spread">
        <p class="muted">
          Newest first, from <code>{page.topic}</code>.{!isAdmin && ' The read-only role sees no reasons or content.'}
        </p>
        {isAdmin && (
          <div class="row">
            <a class="button" href={connectorLink(name, 'config')}>
              Fix with the preview
            </a>
            <Button off={ids.length === 0 || replaying.busy} onClick={() => replay({ ids })}>
              Replay selected{ids.length > 0 && ` (${ids.length})`}
            </Button>
            <Button kind="primary" off={replaying.busy} onClick={() => setAsking(true)}>
              Replay all…
            </Button>
          </div>
        )}
      </div>
      {asking && (
        <Confirm
          title="Replay all dead letters?"
          verb="Replay"
          act={async () => replay()}
          onClose={() => setAsking(false)}
        >
          <p>They go through the saved config. Those that were replayed before are not delivered again.</p>
        </Confirm>
      )}
      {replaying.busy && <Notice tone="idle">Replaying…</Notice>}
      <Failure error={replaying.error} />
      {replaying.data && <Outcome replay={replaying.data} goOn={(from) => replay({ from })} />}
      <ul class="card letters">
        {page.letters.map((letter) => (
          <Letter key={letter.id} letter={letter} ticked={ids.includes(letter.id)} onTick={() => tick(letter.id)} />
        ))}
      </ul>
      {(page.next || newer) && (
        <div class="row end">
          <Button off={!newer} onClick={() => newer?.()}>
            Newer
          </Button>
          <Button off={!older} onClick={() => older?.()}>
            Older
          </Button>
        </div>
      )}
    </>
  )
}

function NoTopic(): JSX.Element {
  return (
    <Empty title="No dead-letter topic">
      <p>
        Set <code>errors.deadletterqueue.topic.name</code> to keep refused records, so that they can be replayed.
      </p>
    </Empty>
  )
}

function Outcome({ replay, goOn }: { replay: Replay; goOn: (from: string) => void }): JSX.Element {
  const { delivered, failed, passed_over, next, stopped_because, outcomes } = replay
  const firstFailure = outcomes.find(({ outcome }) => outcome === 'failed')?.reason
  return (
    <Notice tone={failed > 0 || next || stopped_because ? 'warn' : 'good'}>
      <p>
        <strong>
          {count(delivered)} delivered, {count(failed)} failed, {count(passed_over)} passed over.
        </strong>
      </p>
      {firstFailure && <p>First failure: {firstFailure}</p>}
      {stopped_because && <p>Stopped early: {stopped_because}</p>}
      {next && <Button onClick={() => goOn(next)}>Replay the rest</Button>}
    </Notice>
  )
}

function Letter({ letter, ticked, onTick }: { letter: DeadLetter; ticked: boolean; onTick: () => void }): JSX.Element {
  const { origin, state, id, timestamp } = letter
  const [tone, word] = STATES[state]
  const title = origin ? place(origin) : `Letter ${id}`
  const facts = factsOf(letter)
  return (
    <li>
      <div class="row">
        {useIsAdmin() ? (
          <label class="row">
            <input type="checkbox" disabled={!canReplay(letter)} checked={ticked} onChange={onTick} />
            <strong>{title}</strong>
          </label>
        ) : (
          <strong>{title}</strong>
        )}
        <span class="muted grow">{moment(timestamp)}</span>
        <Badge tone={tone}>{word}</Badge>
      </div>
      {facts.length > 0 && <Facts facts={facts} />}
    </li>
  )
}

function factsOf({ origin, stage, reason, replay_error, elements, record }: DeadLetter): Fact[] {
  const lines = {
    Note: origin ? undefined : 'It has no context headers, so it cannot be replayed.',
    ...(reason ? { Reason: reason } : { Stage: stage }),
    Replay: replay_error,
    'Not stored': elements && `Elements ${elements.join(', ')}`,
  }
  return [
    ...Object.entries(lines).filter((line): line is [string, string] => !!line[1]),
    ...(record ? storedFacts({ ...record, headers: ownHeaders(record) }) : []),
  ]
}
