import { X509Certificate, createHash, createPrivateKey } from 'node:crypto'

const JKS_MAGIC = 'feedfeed'
const DER_SEQUENCE = 0x30

/** The contents of a keystore or a truststore, as PEM. */
interface Store {
  readonly certificates: readonly string[]
  readonly keys: readonly string[]
}

interface Passwords {
  readonly store?: string
  readonly key?: string
}

// Opening a PKCS12 store blocks for some tenths of a second, and every task start would do it again.
const opened = new Map<string, Store>()
const MAX_OPENED = 64

/** Goes by content and not by `ssl.*.type`, as Java itself does between JKS and PKCS12. */
export async function openStore(bytes: Buffer, passwords: Passwords): Promise<Store> {
  const id = createHash('sha256').update(JSON.stringify(passwords)).update(bytes).digest('hex')
  const store = opened.get(id) ?? (await decode(bytes, passwords))
  if (opened.size >= MAX_OPENED) opened.clear()
  opened.set(id, store)
  return store
}

async function decode(bytes: Buffer, passwords: Passwords): Promise<Store> {
  if (bytes.toString('hex', 0, 4) === JKS_MAGIC) return jksStore(bytes, passwords)
  if (bytes.includes('-----BEGIN')) return pemStore(bytes.toString())
  if (bytes[0] === DER_SEQUENCE) return pkcs12Store(bytes, passwords.store)
  throw new Error('it is not in PEM, JKS or PKCS12 format')
}

/** Takes any layout, since a properties file joins the lines and an environment variable may spell them `\n`. */
export function pemStore(text: string): Store {
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z ]+)-----([^-]+)-----END/g)].map(([, label, body]) => ({
    label: label!,
    pem: pem(label!, Buffer.from(body!.replace(/\\[nr]/g, ''), 'base64')),
  }))
  const labelled = (end: string): string[] =>
    blocks.filter(({ label }) => label.endsWith(end)).map((block) => block.pem)
  return { certificates: labelled('CERTIFICATE'), keys: labelled('PRIVATE KEY') }
}

function pem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`
}

/** Keys are left shut unless `key` is given, so that a keystore can serve as a truststore. */
async function jksStore(bytes: Buffer, { store = '', key }: Passwords): Promise<Store> {
  const { default: jks } = await import('jks-js')
  const entries = jks.parseJks(bytes, store)
  const certificates = entries.flatMap((entry) => ('chain' in entry ? entry.chain : [entry.cert]))
  return {
    certificates: certificates.map(({ value }) => pem('CERTIFICATE', value)),
    keys: entries.flatMap((entry) => ('chain' in entry && key ? [jks.decrypt(entry.protectedPrivateKey, key)] : [])),
  }
}

// jks-js reads these through node-forge too, but drops a key's chain and fails on entries without a name.
async function pkcs12Store(bytes: Buffer, password = ''): Promise<Store> {
  if (/[^ -~]/.test(password)) throw new Error('the passphrase of a PKCS12 store must be ASCII')
  const { asn1, pkcs12, pki } = (await import('node-forge')).default
  const { safeContents } = pkcs12.pkcs12FromAsn1(asn1.fromDer(bytes.toString('binary')), password)
  const bags = safeContents.flatMap(({ safeBags }) => safeBags)
  const raw = (label: string, bag: (typeof bags)[number]): string =>
    pem(label, Buffer.from(asn1.toDer(bag.asn1).getBytes(), 'binary'))
  // Forge decodes only RSA, and leaves other kinds as ASN.1.
  return {
    certificates: bags
      .filter((bag) => bag.type === pki.oids.certBag)
      .map((bag) => (bag.cert ? pki.certificateToPem(bag.cert) : raw('CERTIFICATE', bag))),
    keys: bags
      .filter((bag) => bag.type !== pki.oids.certBag)
      .map((bag) => (bag.key ? pki.privateKeyToPem(bag.key) : raw('PRIVATE KEY', bag))),
  }
}

/** A store's first key, with its certificate and then each issuer's. */
export function identityOf({ certificates, keys }: Store, passphrase = ''): { key: string; cert: string } {
  if (keys[0] === undefined) throw new Error('it holds no private key')
  const key = createPrivateKey({ key: keys[0], passphrase })
  const all = certificates.map((certificate) => new X509Certificate(certificate))
  const chain = new Set(all.filter((certificate) => certificate.checkPrivateKey(key)).slice(0, 1))
  if (chain.size === 0) throw new Error('no certificate matches the private key')
  for (const certificate of chain) {
    const issuer = all.find((candidate) => certificate.checkIssued(candidate))
    if (issuer) chain.add(issuer)
  }
  return { key: key.export({ type: 'pkcs8', format: 'pem' }).toString(), cert: [...chain].join('') }
}
