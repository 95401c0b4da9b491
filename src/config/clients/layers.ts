import type { Problem, Settings } from '../../api/index.ts'
import { splitList } from '../setting-value.ts'
import { type Config, parseSettings } from '../settings.ts'
import { isConnectionKey, isSecurityKey } from './keys.ts'
import {
  ALLOWED_TOKEN_URLS,
  OVERRIDE_ALLOWLIST,
  OVERRIDE_POLICY,
  type Role,
  SHARE_SECURITY,
  type TaskRole,
  policySettings,
} from './settings.ts'
import { type Layer, View, layer } from './view.ts'

const BROKERS = 'bootstrap.servers'
const TOKEN_URL = 'sasl.oauthbearer.token.endpoint.url'
const PRINCIPAL_KEYS = ['security.protocol', 'sasl.mechanism', 'sasl.jaas.config']

type Policy = Settings<typeof policySettings>

interface Layered {
  readonly view: View
  readonly problems: Problem[]
  /** Says which of the worker's security settings do not reach this client, for when it cannot connect. */
  readonly hint?: string
}

/** Works out which settings reach a client. */
export function layerSettings(role: Role, worker: Config, connector?: Config): Layered {
  const { settings: policy, problems } = parseSettings(policySettings, worker)
  if (role === 'worker') return { view: new View([layer(worker, '', isConnectionKey)]), problems }

  const asked = layer(connector ?? {}, `${role}.override.`)
  const breaches = breachesOf(policy, asked)
  const overrides = layer(connector ?? {}, asked.prefix, (key) => !breaches.has(key))
  // Whoever may write a connector must not be able to send the worker's credentials to brokers of their own.
  const elsewhere = namesOtherBrokers(overrides, worker[`${role}.${BROKERS}`]?.trim() || worker[BROKERS])
  const shares = !elsewhere && (role === 'admin' || policy[SHARE_SECURITY])
  const view = new View([
    layer(worker, '', (key) => key === BROKERS || (shares && isSecurityKey(key))),
    layer(worker, `${role}.`, (key) => !(elsewhere && isLoginKey(key))),
    ...(connector ? [overrides] : []),
  ])
  const hint = elsewhere ? elsewhereHint(role, worker, view) : missingPrefixHint(role, worker, view)
  return { view, problems: [...problems, ...breaches.values()], hint }
}

function breachesOf(policy: Policy, { prefix, values }: Layer): Map<string, Problem> {
  const name = policy[OVERRIDE_POLICY] ?? 'None'
  const allowed = { All: undefined, None: [], Principal: PRINCIPAL_KEYS, Allowlist: policy[OVERRIDE_ALLOWLIST] ?? [] }[
    name
  ]
  const breaches = new Map<string, Problem>()
  for (const [bare, value] of Object.entries(values)) {
    const key = prefix + bare
    if (allowed && !(allowed as string[]).includes(bare)) {
      breaches.set(bare, {
        key,
        message: `The '${name}' policy does not allow '${key}' to be overridden in the connector configuration.`,
      })
    } else if (bare === TOKEN_URL && !policy[ALLOWED_TOKEN_URLS]?.includes(value.trim())) {
      breaches.set(bare, { key, message: `${key} must be one of the URLs in the worker's ${ALLOWED_TOKEN_URLS}` })
    }
  }
  return breaches
}

function namesOtherBrokers({ values }: Layer, usual = ''): boolean {
  const known = splitList(usual)
  return splitList(values[BROKERS] ?? '').some((broker) => !known.includes(broker))
}

function isLoginKey(key: string): boolean {
  return key === 'sasl.jaas.config' || key.startsWith('sasl.oauthbearer.')
}

function isSecured(protocol = ''): boolean {
  return /SSL|SASL/i.test(protocol)
}

function elsewhereHint(role: TaskRole, worker: Config, view: View): string | undefined {
  const hasCredentials = isSecured(worker['security.protocol']) || isSecured(worker[`${role}.security.protocol`])
  if (!hasCredentials || 'sasl.jaas.config' in view.values) return undefined
  return (
    `The connector sets ${role}.override.${BROKERS}, so the worker's credentials are not sent there. ` +
    `Give it its own with ${role}.override.security.protocol, ${role}.override.sasl.* and ${role}.override.ssl.*`
  )
}

function missingPrefixHint(role: TaskRole, worker: Config, view: View): string | undefined {
  const has = (config: Config, start: string): boolean => Object.keys(config).some((key) => key.startsWith(start))
  const protocol = view.values['security.protocol']
  if (!isSecured(worker['security.protocol'])) return undefined
  const needed = [
    'security.protocol',
    ...(/SASL/i.test(protocol ?? 'SASL') ? ['sasl.mechanism', 'sasl.jaas.config'] : []),
    ...(/SSL/i.test(protocol ?? 'SSL') ? ['ssl.truststore.', 'ssl.keystore.'] : []),
  ]
  const missing = needed.filter((start) => has(worker, start) && !has(view.values, start))
  if (missing.length === 0) return undefined
  const keys = missing.map((start) => `${role}.${start.replace(/\.$/, '.*')}`).join(', ')
  return `The worker's own security settings do not reach a task's ${role}. Set ${keys}, or ${SHARE_SECURITY}=true`
}
