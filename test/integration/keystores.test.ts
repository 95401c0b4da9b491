import { createPrivateKey } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { connect, createServer } from 'node:tls'
import { planClient, serverTls } from '../../src/config/clients/index.ts'
import { createCertificates, keytool, writeKeystore, writeTruststore } from '../support/certificates.ts'
import { tempDir } from '../support/cleanup.ts'

type Config = Record<string, string>

const { ca, server, client, issue } = await createCertificates()
const inline = (identity: typeof server) => ({
  'ssl.keystore.key': identity.key,
  'ssl.keystore.certificate.chain': identity.cert,
})
const trusting = { 'ssl.truststore.location': ca.certFile }
const listener = { ...inline(server), ...trusting, 'ssl.client.auth': 'required' }
const plan = (config: Config) => planClient('worker', { 'security.protocol': 'SSL', ...config })

/** Connects the one config to the other, and gives the client's name as the server saw it, and the cipher. */
async function handshake(clientConfig: Config, serverConfig: Config = listener) {
  const { options, problems } = await plan(clientConfig)
  expect(problems).toEqual([])
  const tls = createServer(await serverTls(serverConfig, 'listeners.https.'), (socket) =>
    socket.end(`${String(socket.getPeerCertificate().subject?.CN)} ${socket.getCipher().standardName}`),
  )
  await once(tls.listen(0, '127.0.0.1'), 'listening')
  try {
    return await text(connect({ host: '127.0.0.1', port: (tls.address() as AddressInfo).port, ...options.ssl }))
  } finally {
    tls.close()
  }
}

test.each(['JKS', 'PKCS12'] as const)("reads keytool's %s stores, and names a wrong password", async (type) => {
  const [keystore, truststore] = await Promise.all([
    writeKeystore(client, type, 'key-secret'),
    writeTruststore(ca, type, 'trust-secret'),
  ])
  const config = {
    'ssl.keystore.location': keystore,
    'ssl.keystore.password': 'key-secret',
    'ssl.truststore.location': truststore,
    'ssl.truststore.password': 'trust-secret',
  }
  expect(await handshake(config)).toMatch(/^client /)
  for (const key of ['ssl.keystore.password', 'ssl.truststore.password']) {
    const { problems } = await plan({ ...config, [key]: 'hunter2' })
    expect(problems).toMatchObject([{ message: expect.stringMatching(`${key}.* is wrong or missing$`) }])
  }
})

test.each(['JKS', 'PKCS12'])('reads an elliptic-curve key from %s, and trusts that store itself', async (type) => {
  const store = join(tempDir(), 'store')
  const keyPassword = type === 'JKS' ? 'own-secret' : 'secret'
  const pair = ['-genkeypair', '-keyalg', 'EC', '-dname', 'CN=curve', '-ext', 'san=ip:127.0.0.1']
  await keytool(...pair, '-keystore', store, '-storetype', type, '-storepass', 'secret', '-keypass', keyPassword)
  const config = {
    'ssl.keystore.location': store,
    'ssl.keystore.password': 'secret',
    'ssl.key.password': keyPassword,
    'ssl.truststore.location': store,
    'ssl.truststore.password': 'secret',
  }
  expect(await handshake(config, { ...config, 'ssl.client.auth': 'required' })).toMatch(/^curve /)
})

test.each([' ', '', '\\n', '\r\n'])('reads inline PEM whose line breaks became %j', async (gap) => {
  const config = { ...inline(client), 'ssl.truststore.certificates': ca.cert }
  const joined = Object.entries(config).map(([key, pem]) => [key, pem.replaceAll('\n', gap)])
  expect(await handshake(Object.fromEntries(joined))).toMatch(/^client /)
})

test('reads a PEM file with an encrypted key and its chain in any order', async () => {
  const file = join(tempDir(), 'client.pem')
  const key = createPrivateKey(client.key).export({
    type: 'pkcs8',
    format: 'pem',
    cipher: 'aes256',
    passphrase: 'pass',
  })
  writeFileSync(file, `${ca.cert}${String(key)}${client.cert}`)
  const config = { ...trusting, 'ssl.keystore.location': file }
  expect(await handshake({ ...config, 'ssl.key.password': 'pass' })).toMatch(/^client /)
  expect((await plan({ ...config, 'ssl.key.password': 'pass' })).options.ssl!.cert).toBe(client.cert + ca.cert)
  expect((await plan(config)).problems).toMatchObject([{ message: expect.stringContaining('is wrong or missing') }])
})

test("checks the server's name unless told not to, and its CA always", async () => {
  const misnamed = inline(await issue('other', ['other.example']))
  const unchecked = { 'ssl.endpoint.identification.algorithm': '' }
  await expect(handshake(trusting, misnamed)).rejects.toThrow('does not match')
  expect(await handshake({ ...trusting, ...unchecked }, misnamed)).toMatch(/^undefined /)
  await expect(handshake(unchecked, misnamed)).rejects.toThrow('certificate')
})

test("trusts a server's own certificate in the truststore", async () => {
  expect(await handshake({ 'ssl.truststore.location': server.certFile }, inline(server))).toMatch(/^undefined /)
})

test.each([
  'TLS_AES_128_GCM_SHA256',
  'TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384',
  'TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256',
])('uses the cipher suite %s', async (suite) => {
  expect(await handshake({ ...trusting, ...inline(client), 'ssl.cipher.suites': suite })).toBe(`client ${suite}`)
})

test.each([
  [{ 'ssl.truststore.location': `${ca.certFile}.gone` }, 'no such file'],
  [{ 'ssl.truststore.location': ca.keyFile }, 'holds no certificate'],
  [{ ...trusting, 'ssl.truststore.certificates': ca.cert }, 'are both set'],
  [{ 'ssl.keystore.location': client.certFile }, 'holds no private key'],
  [{ ...inline(client), 'ssl.keystore.key': server.key }, 'no certificate matches'],
  [{ 'ssl.keystore.certificate.chain': client.cert }, 'ssl.keystore.key is missing'],
  [{ 'ssl.enabled.protocols': 'TLSv1.1' }, 'must hold TLSv1.2'],
])('says what is wrong with a store (%#)', async (config, message) => {
  expect((await plan(config)).problems).toEqual([
    { key: expect.any(String), message: expect.stringContaining(message) },
  ])
})

describe('an HTTPS listener', () => {
  test('turns away a client without a certificate when one is required', async () => {
    await expect(handshake(trusting)).rejects.toThrow('certificate required')
  })

  test('uses no plain ssl.* key once it has one of its own', async () => {
    const config = { ...listener, 'listeners.https.ssl.client.auth': 'none' }
    await expect(serverTls(config, 'listeners.https.')).rejects.toThrow(
      'listeners.https.ssl.keystore.location is missing',
    )
  })

  test('does not require client certificates without a truststore', async () => {
    const config = { ...inline(server), 'ssl.client.auth': 'required' }
    await expect(serverTls(config, 'listeners.https.')).rejects.toThrow('ssl.truststore.location is missing')
  })
})
