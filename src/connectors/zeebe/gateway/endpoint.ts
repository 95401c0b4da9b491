import type { Address } from './address.ts'

/** The settings that decide where calls and credentials go. */
interface Destination {
  readonly 'zeebe.client.gateway.address': Address
  readonly 'zeebe.client.security.plaintext': boolean | undefined
  readonly 'zeebe.client.cloud.clusterId': string | undefined
  readonly 'zeebe.client.cloud.region': string
  readonly 'zeebe.client.cloud.authorization.server.url': URL | undefined
}

export type Endpoint = Required<Address>

const SAAS_DOMAIN = '.zeebe.camunda.io'
const SAAS_TOKEN_URL = 'https://login.cloud.camunda.io/oauth/token'

export function endpointOf(settings: Destination): Endpoint {
  const cluster = settings['zeebe.client.cloud.clusterId']
  if (cluster !== undefined) {
    return { host: `${cluster}.${settings['zeebe.client.cloud.region']}${SAAS_DOMAIN}`, port: 443, tls: true }
  }
  const { host, port, tls } = settings['zeebe.client.gateway.address']
  return { host, port, tls: tls ?? !settings['zeebe.client.security.plaintext'] }
}

/** Camunda's token server is the default for Camunda's own gateways only, so that it gets no one else's secret. */
export function tokenUrlOf(settings: Destination): URL | undefined {
  const configured = settings['zeebe.client.cloud.authorization.server.url']
  return configured ?? (endpointOf(settings).host.endsWith(SAAS_DOMAIN) ? new URL(SAAS_TOKEN_URL) : undefined)
}
