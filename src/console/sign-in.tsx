import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { hasStatus, setPassword, setToken } from './api/http.ts'
import { api } from './api/index.ts'
import { useAction } from './hooks.ts'
import { Button, Choice, Failure, Form, Title } from './parts/basics.tsx'

const METHODS = [
  ['password', 'Password'],
  ['token', 'Token'],
] as const

export function SignIn({ onSignedIn }: { onSignedIn: () => void }): JSX.Element {
  const [method, setMethod] = useState<'password' | 'token'>('password')
  const [user, setUser] = useState('')
  const [secret, setSecret] = useState('')
  const action = useAction()
  const withToken = method === 'token'

  const signIn = async (): Promise<void> => {
    if (withToken) setToken(secret.trim())
    else setPassword(user.trim(), secret)
    await api.caller().catch((error: unknown) => {
      throw hasStatus(error, 401) ? new Error(withToken ? 'Wrong token' : 'Wrong user name or password') : error
    })
    onSignedIn()
  }

  return (
    <Form class="card stack sign-in" onSubmit={() => action.run(signIn)}>
      <Title text="Sign in" />
      <Choice label="Sign in with" options={METHODS} value={method} onChange={setMethod} />
      {!withToken && (
        <label>
          User name
          <input required autocomplete="username" value={user} onInput={(e) => setUser(e.currentTarget.value)} />
        </label>
      )}
      <label>
        {withToken ? 'Bearer token' : 'Password'}
        <input
          required
          type="password"
          autocomplete={withToken ? 'off' : 'current-password'}
          value={secret}
          onInput={(e) => setSecret(e.currentTarget.value)}
        />
      </label>
      <Failure error={action.error} />
      <Button kind="primary" off={action.busy}>
        Sign in
      </Button>
    </Form>
  )
}
