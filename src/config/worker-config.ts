import type { Problem } from '../api/index.ts'
import { isClientKey, isSecretClientKey, prefixedClientKey } from './clients/index.ts'
import { configFromEnvironment } from './environment.ts'
import { isJavaWorkerKey, refusedWorkerKeys } from './java-keys.ts'
import { type Listener, hostAndPort, isLoopback } from './listeners.ts'
import { readProperties } from './properties.ts'
import { type Providers, createProviders } from './providers.ts'
import { isSecret } from './secrets.ts'
import { type Config, findSetting, likelyKey, parseSettings, unknownKey } from './settings.ts'
import { type WorkerSettings, workerSettings } from './worker-settings.ts'

export interface WorkerConfig {
  /** With provider placeholders as written. */
  readonly written: Config
  readonly resolved: Config
  readonly settings: WorkerSettings
  readonly listeners: readonly Listener[]
  readonly providers: Providers
  readonly secrets: readonly string[]
  /** The worker must not start if one of these is an error. */
  readonly problems: readonly Problem[]
}

/** Keys that other parts read: converters, event formats, task clients, providers and the HTTPS listener. */
const READ_ELSEWHERE =
  /^(?:(?:key|value|header)\.converter\.|(?:producer|consumer|admin|event|listeners\.https|org\.kie\.server\.jbpm-kafka\.ext)\.|config\.providers(?:$|\.))/

/** Reads a worker's config. The environment beats the file, which beats `defaults`. */
export async function loadWorkerConfig(
  file: string | undefined,
  env: NodeJS.ProcessEnv,
  defaults: Config = {},
): Promise<WorkerConfig> {
  const fromEnvironment = configFromEnvironment(env)
  const written = { ...defaults, ...(file === undefined ? {} : await readProperties(file)), ...fromEnvironment.config }
  const providers = createProviders(written)
  const { config: resolved, problems: unresolved } = await providers.resolve(written)
  const { settings, problems: invalid, known } = parseSettings(workerSettings, resolved)
  const listeners = invalid.length > 0 ? [] : listenersOf(resolved, settings)
  const problems = [
    ...fromEnvironment.warnings.map((message) => ({ key: '', message, warning: true })),
    // A placeholder left in a worker setting could become a password that anyone can guess.
    ...unresolved.map((problem) => ({ ...problem, warning: false })),
    ...invalid,
    ...refusedWorkerKeys(resolved),
    ...openListeners(listeners, settings),
    ...Object.keys(resolved)
      .filter((key) => !known(key) && !READ_ELSEWHERE.test(key) && !isClientKey(key) && !isJavaWorkerKey(key))
      .map((key) => unknownKey(key, prefixedClientKey(key, 'worker') ?? likelyKey(workerSettings, key))),
  ]
  return { written, resolved, settings, listeners, providers, secrets: workerSecrets(resolved), problems }
}

export function workerSecrets(resolved: Config): string[] {
  return Object.entries(resolved)
    .filter(([key, value]) => isSecretClientKey(key) || isSecret(key, value, findSetting(workerSettings, key)?.setting))
    .map(([, value]) => value)
}

function listenersOf(config: Config, settings: WorkerSettings): Listener[] {
  if (config.listeners?.trim()) return settings.listeners
  const { 'rest.host.name': host, 'rest.port': port } = settings
  return settings.listeners.map((usual) => ({ ...usual, host: host ?? usual.host, port: port ?? usual.port }))
}

export function hasCredentials(settings: WorkerSettings): boolean {
  return settings['rest.auth.user.<name>.password'].length + settings['rest.auth.user.<name>.token'].length > 0
}

function openListeners(listeners: readonly Listener[], settings: WorkerSettings): Problem[] {
  if (hasCredentials(settings) || settings['rest.auth'] === 'none') return []
  return listeners
    .filter(({ host }) => !isLoopback(host))
    .map(({ host, port }) => ({
      key: 'listeners',
      message:
        `Anyone who reaches ${hostAndPort(host, port)} could change connectors. ` +
        'Set rest.auth.user.<name>.password, or write rest.auth=none to allow that',
    }))
}
