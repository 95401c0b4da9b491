/*! Includes Preact. Copyright (c) 2015-present Jason Miller. MIT License: https://opensource.org/license/mit */
import { type JSX, render } from 'preact'
import { useState } from 'preact/hooks'
import { access, forgetCredentials, hasCredentials, hasStatus } from './api/http.ts'
import { api } from './api/index.ts'
import { discardDrafts, hasDrafts } from './config/draft.ts'
import { NewConnector } from './config/new-connector.tsx'
import { ConnectorPage } from './connector/page.tsx'
import { CallerContext, useEvent, useIsAdmin, useLoad } from './hooks.ts'
import { ListPage } from './list/page.tsx'
import { Button, Empty } from './parts/basics.tsx'
import { Toast } from './parts/toast.tsx'
import { LIST_LINK, parseRoute } from './route.ts'
import { SignIn } from './sign-in.tsx'

function App(): JSX.Element {
  const { data, error, refresh } = useLoad(api.caller, '')
  const caller = error ? undefined : data
  const signedOut = hasStatus(error, 401)
  useEvent(access, 'refused', () => caller && refresh())
  useEvent(window, 'beforeunload', (event) => hasDrafts() && event.preventDefault())
  const signOut = (): void => {
    forgetCredentials()
    discardDrafts()
    location.reload()
  }

  return (
    <>
      <header class="top row">
        <a class="brand" href={LIST_LINK}>
          <img src="icon.svg" alt="" width={22} height={22} />
          Millrace
        </a>
        {caller?.name && <span class="muted">{caller.name}</span>}
        {caller?.role === 'read-only' && <span class="tag">read-only</span>}
        {caller && hasCredentials() && (
          <Button kind="quiet" onClick={signOut}>
            Sign out
          </Button>
        )}
      </header>
      <main class="stack">
        {signedOut && <SignIn onSignedIn={refresh} />}
        {error && !signedOut && (
          <Empty title={error.message}>
            <Button onClick={refresh}>Try again</Button>
          </Empty>
        )}
        {caller && (
          <CallerContext.Provider value={caller}>
            <Page />
          </CallerContext.Provider>
        )}
        <Toast />
      </main>
    </>
  )
}

function Page(): JSX.Element {
  const [hash, setHash] = useState(location.hash)
  useEvent(window, 'hashchange', () => setHash(location.hash))
  const route = parseRoute(hash)
  const isAdmin = useIsAdmin()
  if (route.page === 'connector') return <ConnectorPage key={route.name} name={route.name} tab={route.tab} />
  return route.page === 'new' && isAdmin ? <NewConnector /> : <ListPage />
}

render(<App />, document.body.appendChild(document.createElement('div')))
