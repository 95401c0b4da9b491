import { realpath } from 'node:fs/promises'
import { basename, join, relative, resolve, sep } from 'node:path'
import { ConfigError, compileJavaRegex, errorMessage } from '../api/index.ts'
import { readConfigText } from './files.ts'
import { readProperties } from './properties.ts'
import { splitList } from './setting-value.ts'
import { type Config, invalidValue } from './settings.ts'

/** Opens a path, and gives the function that looks up its keys. */
export type Provider = (path: string) => Promise<(key: string) => Promise<string | undefined>>

/** One of a provider's parameters: its full key, and its trimmed value. */
type Param = (name: string) => { key: string; value: string }

const PACKAGE = 'org.apache.kafka.common.config.provider.'

const CLASSES = new Map<string, (param: Param) => Provider>([
  ['FileConfigProvider', fileProvider],
  ['DirectoryConfigProvider', directoryProvider],
  ['EnvVarConfigProvider', environmentProvider],
])

export function createProvider(name: string, config: Config): Provider {
  const setting: Param = (suffix) => {
    const key = `config.providers.${name}.${suffix}`
    return { key, value: config[key]?.trim() ?? '' }
  }
  const { key, value } = setting('class')
  const create = CLASSES.get(value.replace(PACKAGE, ''))
  if (create) return create((param) => setting(`param.${param}`))
  const fault = value ? `${key}=${value} is not supported` : `${key} is missing`
  throw new ConfigError(`${fault}: use one of ${[...CLASSES.keys()].join(', ')}`)
}

function fileProvider(param: Param): Provider {
  return async (path) => {
    const properties = await readProperties(await allowedPath(path, param))
    return async (key) => (Object.hasOwn(properties, key) ? properties[key] : undefined)
  }
}

function directoryProvider(param: Param): Provider {
  return async (path) => async (key) => {
    if (key !== basename(key)) throw new ConfigError(`The key ${key} must be a plain file name`)
    const text = await readConfigText(await allowedPath(join(path, key), param))
    // Editors and `echo` end a file with a line break that is no part of the secret.
    return text.replace(/\r?\n$/, '')
  }
}

function environmentProvider(param: Param): Provider {
  const { key, value } = param('allowlist.pattern')
  const isAllowed = compileAllowlist(key, value || '.*')
  return async (path) => async (name) => {
    if (path !== '') throw new ConfigError('An environment variable has no path')
    if (!isAllowed(name)) throw new ConfigError(`${name} does not match ${key}`)
    return Object.hasOwn(process.env, name) ? process.env[name] : undefined
  }
}

function compileAllowlist(key: string, pattern: string): (name: string) => boolean {
  try {
    const regex = compileJavaRegex(pattern)
    return (name) => regex.matches(name)
  } catch (error) {
    throw new ConfigError(invalidValue(key, pattern, errorMessage(error)))
  }
}

/** Links are followed first, and anew each time, because Kubernetes swaps them to update a mounted Secret. */
async function allowedPath(path: string, param: Param): Promise<string> {
  if (path === '') throw new ConfigError('A path is needed, as in ${provider:/path:key}')
  const { key, value } = param('allowed.paths')
  const roots = splitList(value)
  if (roots.length === 0) return path
  const [target, ...realRoots] = await Promise.all(
    [path, ...roots].map((each) => realpath(each).catch(() => resolve(each))),
  )
  if ([...roots, ...realRoots].some((root) => relative(root, target!).split(sep)[0] !== '..')) return target!
  throw new ConfigError(`${path} is outside ${key}`)
}
