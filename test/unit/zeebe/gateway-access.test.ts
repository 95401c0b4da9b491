import { pause } from '../../../src/api/index.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { type Certificates, createCertificates } from '../../support/certificates.ts'
import { silentLog } from '../../support/plugin.ts'
import { eventually } from '../../support/wait.ts'
import { MESSAGE, POLL, clockAhead, failureOf, gatewayFor, standIn } from '../../support/zeebe/client.ts'
import { startTokenServer } from '../../support/zeebe/token-server.ts'

let pki: Certificates
beforeAll(async () => {
  pki = await createCertificates()
})

const trust = () => ({ 'zeebe.client.security.certpath': pki.ca.certFile })
const identity = () => ({
  'zeebe.client.security.clientCert': pki.client.certFile,
  'zeebe.client.security.clientKey': pki.client.key,
})
const publish = async (config) => (await gatewayFor(config)).publishMessage(MESSAGE)

describe('TLS', () => {
  test('a private CA must be named', async () => {
    const zeebe = await standIn({ tls: pki.server })
    expect((await failureOf(publish(zeebe.config))).details).toContain('zeebe.client.security.certpath')
    await publish({ ...zeebe.config, ...trust() })
    expect(zeebe.messages).toHaveLength(1)
  })

  test('a certificate for another name needs that name', async () => {
    const zeebe = await standIn({ tls: await pki.issue('zeebe', ['zeebe.example']) })
    expect((await failureOf(publish({ ...zeebe.config, ...trust() }))).details).toContain('does not match')
    await publish({ ...zeebe.config, ...trust(), 'zeebe.client.overrideauthority': 'zeebe.example' })
    expect(zeebe.messages).toHaveLength(1)
  })

  test('mutual TLS', async () => {
    const zeebe = await standIn({ tls: { ...pki.server, clientCa: pki.ca.cert } })
    expect((await failureOf(publish({ ...zeebe.config, ...trust() }))).details).toContain('client certificate')
    await publish({ ...zeebe.config, ...trust(), ...identity() })
    expect(zeebe.messages).toHaveLength(1)
  })

  test('TLS on one side only is explained', async () => {
    const [plain, secure] = await Promise.all([standIn(), standIn({ tls: pki.server })])
    const error = await failureOf(publish({ 'zeebe.client.gateway.address': plain.address }))
    expect(error.details).toContain('zeebe.client.security.plaintext=true')
    const reverse = await failureOf(publish({ 'zeebe.client.gateway.address': `grpc://${secure.address}` }))
    expect(reverse.details).toContain('may expect TLS')
  })
})

describe('OAuth', () => {
  async function secured(options?: Parameters<typeof startTokenServer>[0]) {
    const tokens = await startTokenServer(options)
    onCleanUp(() => tokens.close())
    const zeebe = await standIn({ authorize: tokens.authorize })
    return { tokens, zeebe, config: { ...zeebe.config, ...tokens.config } }
  }

  test('calls at once share one token request, whose form is encoded', async () => {
    const { tokens, zeebe, config } = await secured()
    const gateway = await gatewayFor({ ...config, 'zeebe.client.cloud.token.scope': 'a b&c' })
    await Promise.all(Array.from({ length: 50 }, () => gateway.publishMessage(MESSAGE)))
    expect(zeebe.messages).toHaveLength(50)
    expect(tokens.requests).toEqual([
      {
        grant_type: 'client_credentials',
        client_id: 'millrace',
        client_secret: tokens.config['zeebe.client.cloud.clientSecret'],
        audience: '127.0.0.1',
        scope: 'a b&c',
      },
    ])
  })

  test('a token is renewed early, and a 503 at renewal fails no call', async () => {
    const { tokens, zeebe, config } = await secured()
    const warnings: string[] = []
    const gateway = await gatewayFor(config, { ...silentLog, warn: (text) => warnings.push(text) })
    await gateway.publishMessage(MESSAGE)
    const clock = clockAhead(240_000)
    try {
      tokens.script.push((response) => response.writeHead(503).end('<html>'))
      const used = () => new Set(zeebe.calls('PublishMessage').map((call) => call.authorization))
      while (used().size < 2) await Promise.all([gateway.publishMessage(MESSAGE), pause(20)])
    } finally {
      clock.mockRestore()
    }
    expect(tokens.requests).toHaveLength(3)
    expect(warnings).toEqual([expect.stringContaining('answered HTTP 503')])
  })

  test('on UNAUTHENTICATED it gets one new token and repeats the calls', async () => {
    const { tokens, zeebe, config } = await secured()
    const gateway = await gatewayFor(config)
    await gateway.publishMessage(MESSAGE)
    tokens.revokeAll()
    await Promise.all([1, 2, 3].map(() => gateway.publishMessage(MESSAGE)))
    expect([zeebe.messages.length, tokens.requests.length]).toEqual([4, 2])
  })

  test('a token server that is away is a passing fault, and is not asked again at once', async () => {
    const { tokens, config } = await secured()
    tokens.script.push((response) => response.destroy())
    const gateway = await gatewayFor(config)
    const error = await failureOf(gateway.publishMessage(MESSAGE))
    expect(error).toMatchObject({ retriable: true, details: expect.stringContaining(`${tokens.url} did not answer`) })
    await failureOf(gateway.publishMessage(MESSAGE))
    expect(tokens.requests).toHaveLength(1)
    await eventually(() => gateway.publishMessage(MESSAGE))
  })

  test('promise 7: a refusal gives its reason but not the secret, and no token is shared', async () => {
    const { tokens, config } = await secured()
    await publish(config)
    const body = JSON.stringify({ error: 'invalid_client', error_description: 'wrong-secret is wrong' })
    tokens.script.push((response) => response.writeHead(401).end(body))
    const error = await failureOf(publish({ ...config, 'zeebe.client.cloud.clientSecret': 'wrong-secret' }))
    expect(error).toMatchObject({ code: 'UNAUTHENTICATED', retriable: false })
    expect(error.message).toContain('HTTP 401 without a token: invalid_client, [hidden] is wrong')
  })

  test('a redirect does not carry the secret elsewhere', async () => {
    const [{ tokens, config }, other] = await Promise.all([secured(), secured()])
    tokens.script.push((response) => response.writeHead(307, { location: other.tokens.url }).end())
    expect((await failureOf(publish(config))).details).toContain('HTTP 307')
    expect(other.tokens.requests).toEqual([])
  })

  test('waiting for a token can be cancelled, and close ends the token request', async () => {
    const { tokens, config } = await secured()
    let ended = false
    tokens.script.push((response) => response.on('close', () => (ended = true)))
    const gateway = await gatewayFor({ ...config, 'zeebe.client.requestTimeout': '600000' })
    const controller = new AbortController()
    const calls = [controller.signal, undefined].map((signal) => failureOf(gateway.publishMessage(MESSAGE, signal)))
    await eventually(() => expect(tokens.requests).toHaveLength(1))
    controller.abort()
    expect((await calls[0]!).code).toBe('CANCELLED')
    gateway.close()
    expect((await calls[1]!).code).toBe('CANCELLED')
    await eventually(() => expect(ended).toBe(true))
  })

  test('the token server may use the private CA and mutual TLS too', async () => {
    const { zeebe, config } = await secured({ tls: { ...pki.server, ca: pki.ca.cert, requestCert: true } })
    expect((await failureOf(publish(config))).details).toContain('certificate')
    await publish({ ...config, ...trust(), ...identity() })
    expect(zeebe.messages).toHaveLength(1)
  })
})

test('the tenant goes with messages and polls', async () => {
  const zeebe = await standIn({ tenants: ['north'] })
  const gateway = await gatewayFor({ ...zeebe.config, 'zeebe.client.tenantId': 'north' })
  await gateway.publishMessage(MESSAGE)
  await gateway.activateJobs({ ...POLL, noWait: true }, () => {})
  expect(zeebe.messages[0]!.tenantId).toBe('north')
  expect(zeebe.calls('ActivateJobs')[0]!.request.tenantIds).toEqual(['north'])
  const error = await failureOf(gateway.publishMessage({ ...MESSAGE, tenantId: 'south' }))
  expect(error).toMatchObject({ code: 'PERMISSION_DENIED', retriable: false })
})
