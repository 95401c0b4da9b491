import { execFile } from 'node:child_process'
import { generateKeyPair, randomBytes } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { isIP } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import forge from 'node-forge'
import { tempDir } from './cleanup.ts'

const DAY_MS = 86_400_000

export type StoreType = 'JKS' | 'PKCS12'

/** A certificate and its PKCS #8 key, as PEM text and as files. */
export interface Identity {
  readonly cert: string
  readonly key: string
  readonly certFile: string
  readonly keyFile: string
}

export interface Certificates {
  readonly ca: Identity
  /** Good for localhost and 127.0.0.1. */
  readonly server: Identity
  /** Its subject is CN=client. */
  readonly client: Identity
  issue(this: void, commonName: string, hosts?: readonly string[]): Promise<Identity>
}

/** A new private CA, with a server and a client certificate. The files go when the test file ends. */
export async function createCertificates(): Promise<Certificates> {
  const ca = await createIdentity(`Test CA ${randomBytes(4).toString('hex')}`, [])
  const issue = (commonName: string, hosts: readonly string[] = []) => createIdentity(commonName, hosts, ca)
  const [server, client] = await Promise.all([issue('localhost', ['localhost', '127.0.0.1']), issue('client')])
  return { ca, server, client, issue }
}

export async function keytool(...args: string[]): Promise<void> {
  const command = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', 'keytool') : 'keytool'
  await promisify(execFile)(command, ['-J-XX:TieredStopAtLevel=1', ...args, '-noprompt'])
}

/** The path of a keystore, written by keytool, that holds this identity. */
export async function writeKeystore(identity: Identity, type: StoreType, password: string): Promise<string> {
  const dir = tempDir()
  const [source, store] = [join(dir, 'source.p12'), join(dir, 'keystore')]
  const { pki, pkcs12, asn1 } = forge
  const pfx = pkcs12.toPkcs12Asn1(
    pki.privateKeyFromPem(identity.key),
    pki.certificateFromPem(identity.cert),
    password,
    {
      algorithm: '3des',
    },
  )
  await writeFile(source, asn1.toDer(pfx).getBytes(), 'binary')
  const from = ['-srckeystore', source, '-srcstorepass', password]
  await keytool('-importkeystore', ...from, '-destkeystore', store, '-deststoretype', type, '-deststorepass', password)
  return store
}

/** The path of a truststore, written by keytool, that trusts this certificate. */
export async function writeTruststore(ca: Identity, type: StoreType, password: string): Promise<string> {
  const store = join(tempDir(), 'truststore')
  await keytool('-importcert', '-file', ca.certFile, '-keystore', store, '-storetype', type, '-storepass', password)
  return store
}

async function createIdentity(commonName: string, hosts: readonly string[], issuer?: Identity): Promise<Identity> {
  const { pki } = forge
  const { publicKey, privateKey: key } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  })
  const certificate = pki.createCertificate()
  certificate.publicKey = pki.publicKeyFromPem(publicKey)
  certificate.serialNumber = `01${randomBytes(8).toString('hex')}`
  certificate.validity.notBefore = new Date(Date.now() - DAY_MS)
  certificate.validity.notAfter = new Date(Date.now() + DAY_MS)
  certificate.setSubject([{ name: 'commonName', value: commonName }])
  certificate.setIssuer((issuer ? pki.certificateFromPem(issuer.cert) : certificate).subject.attributes)
  const altNames = hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host }))
  certificate.setExtensions([
    { name: 'basicConstraints', cA: !issuer, critical: true },
    ...(hosts.length > 0 ? [{ name: 'subjectAltName', altNames }] : []),
  ])
  certificate.sign(pki.privateKeyFromPem(issuer?.key ?? key), forge.md.sha256.create())

  const cert = pki.certificateToPem(certificate).replaceAll('\r', '')
  const dir = tempDir()
  const [certFile, keyFile] = [join(dir, 'cert.pem'), join(dir, 'key.pem')]
  await Promise.all([writeFile(certFile, cert), writeFile(keyFile, key)])
  return { cert, key, certFile, keyFile }
}
