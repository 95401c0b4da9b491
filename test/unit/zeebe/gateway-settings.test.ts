import { parseSettings } from '../../../src/config/settings.ts'
import { endpointOf, tokenUrlOf } from '../../../src/connectors/zeebe/gateway/endpoint.ts'
import { checkGateway, gatewaySettings } from '../../../src/connectors/zeebe/gateway/settings.ts'

// Nothing in this file opens a connection.

function parse(short: Record<string, string>) {
  const config = Object.fromEntries(Object.entries(short).map(([key, value]) => [`zeebe.client.${key}`, value]))
  const { settings, problems } = parseSettings(gatewaySettings, config)
  return { settings, problems: problems.length > 0 ? problems : checkGateway(settings) }
}

const client = { 'cloud.clientId': 'id', 'cloud.clientSecret': 'secret' }

test.each([
  [{}, 'localhost', 26500, true],
  [{ 'broker.contactPoint': 'zeebe:1234', 'security.plaintext': 'TRUE' }, 'zeebe', 1234, false],
  [{ 'gateway.address': ' Zeebe.Example ' }, 'zeebe.example', 26500, true],
  [{ 'gateway.address': 'grpc://zeebe:1/' }, 'zeebe', 1, false],
  [{ 'gateway.address': 'HTTPS://zeebe' }, 'zeebe', 443, true],
  [{ 'gateway.address': '[::1]:9' }, '[::1]', 9, true],
  [{ ...client, 'cloud.clusterId': 'c-1', 'gateway.address': 'other:1' }, 'c-1.bru-2.zeebe.camunda.io', 443, true],
  [{ ...client, 'cloud.clusterId': 'c-1', 'cloud.region': 'SYD-1' }, 'c-1.syd-1.zeebe.camunda.io', 443, true],
])('%j means %s:%d, TLS %s', (config, host, port, tls) => {
  const { settings, problems } = parse(config)
  expect(problems).toEqual([])
  expect(endpointOf(settings)).toEqual({ host, port, tls })
})

test("Camunda's token server is the default only for Camunda's gateways", () => {
  const url = (config) => tokenUrlOf(parse({ ...client, ...config }).settings)?.href
  expect(url({ 'cloud.clusterId': 'c' })).toBe('https://login.cloud.camunda.io/oauth/token')
  expect(url({ 'gateway.address': 'c.bru-2.zeebe.camunda.io:443' })).toBe('https://login.cloud.camunda.io/oauth/token')
  expect(url({ 'gateway.address': 'zeebe.camunda.io.example:443' })).toBeUndefined()
  expect(url({ 'cloud.clusterId': 'c', 'cloud.authorization.server.url': 'https://a.example/t' })).toBe(
    'https://a.example/t',
  )
})

test.each([
  [{ 'gateway.address': 'zeebe:99999' }, 'must be host:port'],
  [{ 'gateway.address': 'a:1,b:2' }, 'must be host:port'],
  [{ 'gateway.address': 'a:1', 'broker.contactPoint': 'b:1' }, 'are the same setting'],
  [{ 'gateway.address': 'grpcs://a', 'security.plaintext': 'true' }, 'plaintext contradicts the scheme'],
  [{ 'gateway.address': 'grpc://a', 'security.plaintext': 'false' }, 'plaintext contradicts the scheme'],
  [{ ...client, 'cloud.clusterId': 'other.example/' }, 'only letters, digits and hyphens'],
  [{ 'cloud.clusterId': 'c' }, 'clientId is needed with zeebe.client.cloud.clusterId'],
  [{ 'cloud.clusterId': 'c', 'cloud.clientId': 'id' }, 'clientSecret is needed with'],
  [client, 'authorization.server.url is needed for OAuth with a self-managed gateway'],
  [{ ...client, 'cloud.authorization.server.url': 'keycloak/token' }, 'must be an http or https URL'],
  [{ 'security.clientCert': 'client.pem' }, 'clientKey is needed with'],
  [{ tenantId: 'a b' }, 'a tenant is'],
  [{ requestTimeout: '0' }, 'must be >= 1'],
])('%j is refused', (config, message) => {
  const { problems } = parse(config)
  expect(problems).toEqual([{ key: expect.any(String), message: expect.stringContaining(message) }])
})

test.each([
  [{ ...client, 'cloud.clusterId': 'c', 'security.plaintext': 'true' }, 'always uses TLS'],
  [{ 'security.plaintext': 'true', 'security.certpath': 'ca.pem' }, 'no effect on a plaintext connection'],
  [{ ...client, 'cloud.authorization.server.url': 'http://a.example' }, 'secret travels unencrypted'],
  [
    { ...client, 'cloud.authorization.server.url': 'https://a.example', 'gateway.address': 'grpc://a' },
    'tokens travel',
  ],
])('%j gets a warning', (config, message) => {
  expect(parse(config).problems).toMatchObject([{ warning: true, message: expect.stringContaining(message) }])
})
