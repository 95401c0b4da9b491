import type { Problem, Settings } from '../../../api/index.ts'
import { isLoopback, parseAddress } from './address.ts'
import { endpointOf, tokenUrlOf } from './endpoint.ts'

/** How both connectors reach a gateway. */
export const gatewaySettings = {
  'zeebe.client.gateway.address': {
    type: 'string',
    aliases: ['zeebe.client.broker.contactPoint'],
    default: 'localhost:26500',
    address: true,
    parse: parseAddress,
    doc: "The gateway's gRPC address, as `host:port`, `grpc://host:port` (no TLS) or `grpcs://host:port`.",
  },
  'zeebe.client.requestTimeout': {
    type: 'int',
    default: 10_000,
    min: 1,
    // gRPC's timeout header has room for eight digits.
    max: 86_400_000,
    doc: 'Milliseconds that a call may take, and that a poll waits for jobs.',
  },
  'zeebe.client.security.plaintext': {
    type: 'boolean',
    address: true,
    doc: 'Connect without TLS. Unless set, TLS is used for any address that does not start with `grpc://`.',
  },
  'zeebe.client.security.certpath': {
    type: 'string',
    doc: 'A private CA to trust: the path of a PEM file, or PEM text.',
  },
  'zeebe.client.security.clientCert': {
    type: 'string',
    doc: 'The client certificate for mutual TLS: the path of a PEM file, or PEM text.',
  },
  'zeebe.client.security.clientKey': {
    type: 'password',
    doc: "That certificate's private key: the path of a PEM file, or PEM text.",
  },
  'zeebe.client.overrideauthority': {
    type: 'string',
    parse: (text: string): string => parseAddress(text).host,
    doc: "The name that the gateway's certificate is for, if not the host of its address.",
  },
  'zeebe.client.cloud.clusterId': {
    type: 'string',
    address: true,
    parse: hostLabel,
    doc: 'A Camunda SaaS cluster. It takes the place of the address, and always uses TLS.',
  },
  'zeebe.client.cloud.region': {
    type: 'string',
    default: 'bru-2',
    address: true,
    parse: hostLabel,
    doc: "That cluster's region.",
  },
  'zeebe.client.cloud.clientId': { type: 'string', doc: 'The OAuth client, for SaaS or a self-managed gateway.' },
  'zeebe.client.cloud.clientSecret': {
    type: 'password',
    aliases: ['zeebe.client.cloud.secret'],
    doc: "That client's secret.",
  },
  'zeebe.client.cloud.authorization.server.url': {
    type: 'string',
    address: true,
    parse: webUrl,
    doc: "The OAuth token URL. Needed for a self-managed gateway; for SaaS it is Camunda's.",
  },
  'zeebe.client.cloud.token.audience': { type: 'string', doc: "The token's audience. Unless set, the gateway's host." },
  'zeebe.client.cloud.token.scope': { type: 'string', doc: "The token's scope, if the token server wants one." },
  'zeebe.client.tenantId': {
    type: 'string',
    parse: tenantId,
    doc: 'The tenant, on a gateway with multi-tenancy.',
  },
} as const

export type GatewaySettings = Settings<typeof gatewaySettings>

export function checkGateway(settings: GatewaySettings): Problem[] {
  const problems = [...checkAddress(settings), ...checkTls(settings), ...checkOAuth(settings)]
  return problems.map((problem) => ({ ...problem, message: `${problem.key} ${problem.message}` }))
}

function checkAddress(settings: GatewaySettings): Problem[] {
  const key = 'zeebe.client.security.plaintext'
  const plaintext = settings[key]
  if (settings['zeebe.client.cloud.clusterId'] !== undefined) {
    return plaintext ? [{ key, message: 'has no effect, as Camunda SaaS always uses TLS', warning: true }] : []
  }
  if (plaintext === undefined || plaintext !== settings['zeebe.client.gateway.address'].tls) return []
  return [{ key, message: "contradicts the scheme of the gateway's address" }]
}

function checkTls(settings: GatewaySettings): Problem[] {
  const problems = together(settings, 'zeebe.client.security.clientCert', 'zeebe.client.security.clientKey')
  if (endpointOf(settings).tls || tokenUrlOf(settings)?.protocol === 'https:') return problems
  const unused = (['zeebe.client.security.certpath', 'zeebe.client.security.clientCert'] as const)
    .filter((key) => settings[key] !== undefined)
    .map((key) => ({ key, message: 'has no effect on a plaintext connection', warning: true }))
  return [...problems, ...unused]
}

function checkOAuth(settings: GatewaySettings): Problem[] {
  const problems = together(settings, 'zeebe.client.cloud.clientId', 'zeebe.client.cloud.clientSecret')
  if (settings['zeebe.client.cloud.clientId'] === undefined) {
    if (problems.length > 0 || settings['zeebe.client.cloud.clusterId'] === undefined) return problems
    return [{ key: 'zeebe.client.cloud.clientId', message: 'is needed with zeebe.client.cloud.clusterId' }]
  }
  const key = 'zeebe.client.cloud.authorization.server.url'
  const url = tokenUrlOf(settings)
  if (url === undefined) {
    problems.push({
      key,
      message: 'is needed for OAuth with a self-managed gateway; ZEEBE_AUTHORIZATION_SERVER_URL is not read',
    })
  } else if (url.protocol === 'http:' && !isLoopback(url.hostname)) {
    problems.push({ key, message: 'is not https, so the client secret travels unencrypted', warning: true })
  }
  const { host, tls } = endpointOf(settings)
  if (!tls && !isLoopback(host)) {
    problems.push({ key: 'zeebe.client.security.plaintext', message: 'lets tokens travel unencrypted', warning: true })
  }
  return problems
}

function together(settings: GatewaySettings, one: keyof GatewaySettings, other: keyof GatewaySettings): Problem[] {
  if ((settings[one] === undefined) === (settings[other] === undefined)) return []
  const [missing, given] = settings[one] === undefined ? [one, other] : [other, one]
  return [{ key: missing, message: `is needed with ${given}` }]
}

/** These become part of a host name, which they must not be able to redirect. */
function hostLabel(text: string): string {
  if (!/^[a-z\d-]{1,63}$/i.test(text)) throw new Error('may hold only letters, digits and hyphens')
  return text.toLowerCase()
}

function webUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) throw new Error('must be an http or https URL')
  const url = new URL(text)
  if (url.username || url.password) throw new Error('must not hold a user name or password')
  return url
}

export function tenantId(text: string): string {
  if (text !== '<default>' && !/^[\w.-]+$/.test(text)) {
    throw new Error('a tenant is <default>, or letters, digits, dots, hyphens and underscores')
  }
  return text
}
