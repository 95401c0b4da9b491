import type { JSX } from 'preact'
import { hasStatus } from '../api/http.ts'
import { api } from '../api/index.ts'
import type { Progress } from '../api/types.ts'
import { ConfigTab } from '../config/config-tab.tsx'
import { healthOf } from '../health.ts'
import { remember } from '../history.ts'
import { POLL_MS, useIsAdmin, useLoad } from '../hooks.ts'
import { Empty, Outage, State, Title } from '../parts/basics.tsx'
import { LIST_LINK, TABS, type Tab, connectorLink } from '../route.ts'
import { shortName } from '../words.ts'
import { Actions } from './actions.tsx'
import { DeadLetters } from './dead-letters.tsx'
import { useLetters } from './letters.ts'
import { Overview } from './overview.tsx'

const polled = { everyMs: POLL_MS }

async function readProgress(name: string, signal: AbortSignal): Promise<Progress> {
  const progress = await api.progress(name, signal)
  remember(name, progress.rate)
  return progress
}

export function ConnectorPage({ name, tab }: { name: string; tab: Tab }): JSX.Element {
  const status = useLoad((signal) => api.status(name, signal), name, polled)
  const progress = useLoad((signal) => readProgress(name, signal), name, polled)
  const config = useLoad((signal) => api.config(name, signal), name, polled)
  const isSink = status.data?.type === 'sink'
  const letters = useLetters(name, isSink)
  const isAdmin = useIsAdmin()
  const refresh = (): void => [status, progress, config, letters].forEach((part) => part.refresh())

  const gone = hasStatus(status.error, 404)
  const known = gone ? undefined : status.data
  const tabs = (Object.keys(TABS) as Tab[]).filter((each) => isSink || each !== 'dead-letters')
  const open = tabs.includes(tab) ? tab : 'overview'
  return (
    <>
      <div class="row spread bottom">
        <div>
          <a href={LIST_LINK}>Connectors</a>
          <div class="row">
            <Title text={name} />
            {known && <State condition={healthOf(known).condition} />}
            {known && <span class="muted">{shortName(config.data?.get('connector.class') ?? '')}</span>}
          </div>
        </div>
        {known && isAdmin && <Actions status={known} onDone={refresh} />}
      </div>
      {gone ? (
        <Empty title="There is no such connector" />
      ) : (
        <Outage error={status.error ?? progress.error ?? config.error} />
      )}
      {known && (
        <>
          <nav class="tabs" aria-label="Connector">
            {tabs.map((each) => (
              <a key={each} href={connectorLink(name, each)} aria-current={each === open && 'page'}>
                {TABS[each]}
                {each === 'dead-letters' && letters.badge && <span class="tag warn">{letters.badge}</span>}
              </a>
            ))}
          </nav>
          {open === 'overview' && <Overview status={known} progress={progress.data} onDone={refresh} />}
          {open === 'dead-letters' && <DeadLetters name={name} letters={letters} />}
          {open === 'config' && config.data && (
            <ConfigTab name={name} stored={config.data} letters={letters.unsettled} onSaved={config.put} />
          )}
        </>
      )}
    </>
  )
}
