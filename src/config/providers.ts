import { type Problem, errorMessage } from '../api/index.ts'
import { type Provider, createProvider } from './provider-classes.ts'
import { splitList } from './setting-value.ts'
import type { Config } from './settings.ts'

/** `${provider:key}` or `${provider:path:key}`. */
const PLACEHOLDER = /\$\{([^{}:]*):(?:([^{}:]*):)?([^{}]*)\}/g

const MAX_PLACEHOLDERS = 1000

interface Resolved {
  readonly config: Config
  /** Each value that was put in. */
  readonly secrets: string[]
  readonly problems: Problem[]
}

export interface Providers {
  /** Reads every source afresh. A placeholder that cannot be resolved stays as written. */
  resolve(config: Config): Promise<Resolved>
}

type Outcome = { value: string } | Omit<Problem, 'key'>

/** The providers that `config.providers` lists. Throws a ConfigError if one cannot be made. */
export function createProviders(workerConfig: Config): Providers {
  const names = splitList(workerConfig['config.providers'] ?? '')
  const providers = new Map(names.map((name) => [name, createProvider(name, workerConfig)]))
  return { resolve: (config) => resolve(config, providers) }
}

async function resolve(config: Config, providers: ReadonlyMap<string, Provider>): Promise<Resolved> {
  const lookUp = lookUpIn(providers)
  const values = new Map<string, string>()
  const problems: Problem[] = []
  let count = 0
  for (const [key, text] of Object.entries(config)) {
    for (const match of text.matchAll(PLACEHOLDER)) {
      if (++count > MAX_PLACEHOLDERS) {
        const message = `${key}: a config may hold up to ${MAX_PLACEHOLDERS} placeholders`
        return { config, secrets: [], problems: [{ key, message }] }
      }
      if (values.has(match[0])) continue
      const outcome = await lookUp(match)
      if ('value' in outcome) values.set(match[0], outcome.value)
      else problems.push({ ...outcome, key, message: `${key}: ${outcome.message}` })
    }
  }
  const substitute = (text: string): string => text.replace(PLACEHOLDER, (written) => values.get(written) ?? written)
  const resolved = Object.fromEntries(Object.entries(config).map(([key, text]) => [key, substitute(text)]))
  return { config: resolved, secrets: [...values.values()], problems }
}

/** Opens each path once, so that a user name and its password come from the same version of a file. */
function lookUpIn(providers: ReadonlyMap<string, Provider>): (match: RegExpMatchArray) => Promise<Outcome> {
  const opened = new Map<string, ReturnType<Provider>>()
  return async ([placeholder, name = '', path = '', key = '']) => {
    const provider = providers.get(name)
    // The text is not quoted, since it may be part of a literal password.
    if (!provider)
      return { message: "its placeholder names no provider in the worker's config.providers", warning: true }
    const source = `${name}:${path}`
    if (!opened.has(source)) opened.set(source, provider(path))
    try {
      const value = await (await opened.get(source)!)(key)
      return value === undefined ? { message: `${placeholder} has no value`, warning: true } : { value }
    } catch (error) {
      return { message: `${placeholder} cannot be resolved. ${errorMessage(error)}` }
    }
  }
}
