import { unescape } from 'node:querystring'
import type { Setting } from '../api/index.ts'

export const HIDDEN = '[hidden]'

/** Shorter texts are left in messages, where hiding them would garble every word that holds them. */
const SHORTEST_SECRET = 4
const SECRET_NAME = /password|passwd|secret|token$|credentials?$|(?:api|access|private)[._-]?key$|jaas|user\.info$/i
const URL_CREDENTIALS = /:\/\/([^/:@\s]*:[^/@\s]+)@/g

/** A key that no plugin declares is judged by its name, since it may be mistyped or belong to a plugin we lack. */
export function isSecret(key: string, value: string, setting: Setting | undefined): boolean {
  return (setting ? setting.type === 'password' : SECRET_NAME.test(key)) || value.search(URL_CREDENTIALS) >= 0
}

export type Scrub = (text: string) => string

/** Makes the function that takes these secrets out of any text that leaves the worker. */
export function scrubber(secrets: Iterable<string>): Scrub {
  const spellings = [...secrets]
    .flatMap(partsOf)
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ '': secret }).toString().slice(1),
      Buffer.from(secret).toString('base64'),
    ])
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length)
  return (text) => longestFirst.reduce((scrubbed, secret) => scrubbed.replaceAll(secret, HIDDEN), text)
}

/** A URL's credentials, like a secret written as user:password, travel as a pair and may be quoted whole or in part. */
function partsOf(secret: string): string[] {
  const inUrls = [...secret.matchAll(URL_CREDENTIALS)].flatMap(([, pair]) => [pair!, unescape(pair!)])
  const pairs = secret.includes('://') ? inUrls : [secret.trim()]
  return [secret.trim(), ...pairs.flatMap((pair) => [pair, pair.slice(pair.indexOf(':') + 1)])]
}
