import type { Setting } from '../api/index.ts'

export const HIDDEN = '[hidden]'

/** Shorter texts are left in messages, where hiding them would garble every word that holds them. */
const SHORTEST_SECRET = 4
const SECRET_NAME = /password|passwd|secret|token$|credentials?$|(?:api|access|private)[._-]?key$|jaas|user\.info$/i
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/@\s]+)@/

/** A key that no plugin declares is judged by its name, since it may be mistyped or belong to a plugin we lack. */
export function isSecret(key: string, value: string, setting: Setting | undefined): boolean {
  return (setting ? setting.type === 'password' : SECRET_NAME.test(key)) || URL_PASSWORD.test(value)
}

export type Scrub = (text: string) => string

/** Makes the function that takes these secrets out of any text that leaves the worker. */
export function scrubber(secrets: Iterable<string>): Scrub {
  const spellings = [...secrets]
    .flatMap((secret) => [secret.trim(), URL_PASSWORD.exec(secret)?.[1] ?? ''])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ '': secret }).toString().slice(1),
    ])
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length)
  return (text) => longestFirst.reduce((scrubbed, secret) => scrubbed.replaceAll(secret, HIDDEN), text)
}
