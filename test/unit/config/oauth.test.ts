import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { jest } from '@jest/globals'
import { planClient } from '../../../src/config/clients/index.ts'
import { createCertificates } from '../../support/certificates.ts'
import { tempDir } from '../../support/cleanup.ts'
import { startTokenServer } from '../../support/token-server.ts'

const TOKEN_URL = 'sasl.oauthbearer.token.endpoint.url'
const CLIENT = 'clientId="shop" clientSecret="hunter2"'

const worker = (options: string) => ({
  'bootstrap.servers': 'a:1',
  'security.protocol': 'SASL_PLAINTEXT',
  'sasl.mechanism': 'OAUTHBEARER',
  'sasl.jaas.config': `a.OAuthBearerLoginModule required ${options};`,
})

async function tokens(options: string, url = '') {
  const plan = await planClient('worker', { ...worker(options), [TOKEN_URL]: url })
  const { sasl } = plan.options
  if (sasl?.mechanism !== 'oauthbearer') throw new Error(JSON.stringify(plan.problems))
  return () => sasl.token()
}

afterEach(() => jest.restoreAllMocks())

test('connections share a token, and get a new one before it runs out', async () => {
  const server = await startTokenServer('shop', 'hunter2')
  const token = await tokens(`${CLIENT} scope="a b" extension_pool="p1"`, server.url)
  const [first] = await Promise.all([token(), token()])
  await token()
  expect(first.extensions).toEqual({ pool: 'p1' })
  expect(server.requests).toEqual(['grant_type=client_credentials&scope=a+b'])

  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_000_000)
  server.faults.push(503)
  await expect(token()).rejects.toMatchObject({ name: 'RetriableError' })
  expect((await token()).value).not.toBe(first.value)
})

test('promise 7: a wrong secret is a config error that does not repeat the answer', async () => {
  const { url } = await startTokenServer('shop', 'another')
  await expect((await tokens(CLIENT, url))()).rejects.toMatchObject({
    name: 'ConfigError',
    message: `The token endpoint ${url} answered 401 (invalid_client) and gave no token`,
  })
})

test("trusts a token endpoint's private CA only when told to", async () => {
  const { ca, server } = await createCertificates()
  const { url } = await startTokenServer('shop', 'hunter2', server)
  await expect((await tokens(CLIENT, url))()).rejects.toThrow('certificate')
  const trusting = await tokens(`${CLIENT} ssl.truststore.location="${ca.certFile}"`, url)
  expect((await trusting()).value).toMatch(/^ey/)
})

test('reads a token file each time', async () => {
  const file = join(tempDir(), 'token')
  const token = await tokens('', pathToFileURL(file).href)
  for (const value of ['one', 'two']) {
    writeFileSync(file, `${value}\n`)
    expect((await token()).value).toBe(value)
  }
})

test('makes unsigned tokens for development', async () => {
  const token = await tokens('unsecuredLoginStringClaim_sub="ann" unsecuredLoginListClaim_scope="|a|b"')
  const claims = JSON.parse(Buffer.from((await token()).value.split('.')[1]!, 'base64url').toString())
  expect(claims).toMatchObject({ sub: 'ann', scope: ['a', 'b'], exp: claims.iat + 3600 })
  await expect(tokens(CLIENT)).rejects.toThrow(`${TOKEN_URL} is missing`)
})

test('a connector may name only the token URLs that the worker lists', async () => {
  const url = pathToFileURL(join(tempDir(), 'token')).href
  const connector = { [`admin.override.${TOKEN_URL}`]: url }
  const config = worker('unsecuredLoginStringClaim_sub=ann')
  expect((await planClient('admin', config, connector)).problems).toEqual([
    { key: `admin.override.${TOKEN_URL}`, message: expect.stringContaining('oauthbearer.allowed.urls') },
  ])
  const listing = { ...config, 'org.apache.kafka.sasl.oauthbearer.allowed.urls': url }
  expect((await planClient('admin', listing, connector)).problems).toEqual([])
})
