import { X509Certificate } from 'node:crypto'
import {
  type ConnectionOptions,
  type SecureContextOptions,
  type TlsOptions,
  createSecureContext,
  getCiphers,
} from 'node:tls'
import { type Settings, errorMessage } from '../../api/index.ts'
import { readConfigFile } from '../files.ts'
import type { Config } from '../settings.ts'
import { tlsSettings } from './settings.ts'
import { identityOf, openStore, pemStore } from './stores.ts'
import { View, layer } from './view.ts'

const VERSIONS = ['TLSv1.2', 'TLSv1.3'] as const
const WRONG_PASSWORD = /password|recover key|decrypt/i

const listenerSettings = {
  ...tlsSettings,
  'ssl.client.auth': {
    type: 'string',
    default: 'none',
    choices: ['none', 'requested', 'required'],
    doc: 'Whether callers must show a certificate.',
  },
} as const

type TlsSettings = Settings<typeof tlsSettings>

export async function clientTls(view: View, settings: TlsSettings): Promise<ConnectionOptions> {
  const skipsHostName = settings['ssl.endpoint.identification.algorithm'] === ''
  return { ...(await secureContext(view, settings)), ...(skipsHostName && { checkServerIdentity: anyHostName }) }
}

function anyHostName(): undefined {}

/** Options for an HTTPS listener. As in Java, any `<prefix>ssl.*` key means that no plain `ssl.*` key is used. */
export async function serverTls(config: Config, prefix: string): Promise<TlsOptions> {
  const hasOwn = Object.keys(config).some((key) => key.startsWith(`${prefix}ssl.`))
  const view = new View([...(hasOwn ? [] : [layer(config, '')]), layer(config, prefix)])
  const settings = view.read(listenerSettings)
  const clientAuth = settings['ssl.client.auth']
  const context = await secureContext(view, settings)
  if (!context.key) throw view.missing('ssl.keystore.location', 'an HTTPS listener needs a key and a certificate')
  if (clientAuth === 'required' && !context.ca) {
    throw view.missing('ssl.truststore.location', 'without it, a client certificate from any public CA would do')
  }
  return { ...context, requestCert: clientAuth !== 'none', rejectUnauthorized: clientAuth === 'required' }
}

async function secureContext(view: View, settings: TlsSettings): Promise<SecureContextOptions> {
  return { ...protocols(view, settings), ...(await trust(view, settings)), ...(await identity(view, settings)) }
}

async function trust(view: View, settings: TlsSettings): Promise<SecureContextOptions> {
  const source = sourceOf(view, settings, 'ssl.truststore.location', 'ssl.truststore.certificates')
  if (!source) return {}
  return blaming(view, source, ['ssl.truststore.password'], async () => {
    const { certificates } =
      source === 'ssl.truststore.location'
        ? await openStore(await readConfigFile(settings[source]!), { store: settings['ssl.truststore.password'] })
        : pemStore(settings[source]!)
    if (certificates.length === 0) throw new Error('it holds no certificate')
    // Java trusts whatever the store holds, an intermediate CA or the broker's own certificate too.
    return { ca: certificates.map((each) => new X509Certificate(each).toString()), allowPartialTrustChain: true }
  })
}

async function identity(view: View, settings: TlsSettings): Promise<SecureContextOptions> {
  const chain = settings['ssl.keystore.certificate.chain']
  const source = sourceOf(view, settings, 'ssl.keystore.location', 'ssl.keystore.key')
  if (!source && chain) throw view.missing('ssl.keystore.key', 'a certificate needs its key')
  if (!source) return {}
  const store = settings['ssl.keystore.password']
  const key = settings['ssl.key.password'] ?? store
  return blaming(view, source, ['ssl.keystore.password', 'ssl.key.password'], async () => {
    const contents =
      source === 'ssl.keystore.location'
        ? await openStore(await readConfigFile(settings[source]!), { store, key })
        : pemStore(`${settings[source]}\n${chain}`)
    const found = identityOf(contents, key)
    createSecureContext(found)
    return found
  })
}

/** Which of a file and inline text is set. */
function sourceOf<K extends keyof TlsSettings>(view: View, settings: TlsSettings, file: K, inline: K): K | undefined {
  if (settings[file] && settings[inline])
    throw view.error(inline, `and ${view.keyOf(file)} are both set. Keep one of them`)
  return [file, inline].find((key) => settings[key])
}

async function blaming<T>(view: View, key: string, passwords: string[], load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (error) {
    const reason = errorMessage(error)
    const isPassword = !reason.startsWith('Cannot read') && WRONG_PASSWORD.test(reason)
    const names = passwords.map((each) => view.keyOf(each)).join(' or ')
    throw view.error(key, `is not usable: ${isPassword ? `${names} is wrong or missing` : reason}`)
  }
}

function protocols(view: View, settings: TlsSettings): SecureContextOptions {
  const enabled = settings['ssl.enabled.protocols'].map((version) => version.toLowerCase())
  const versions = VERSIONS.filter((version) => enabled.includes(version.toLowerCase()))
  if (versions.length === 0) throw view.error('ssl.enabled.protocols', `must hold ${VERSIONS.join(' or ')}`)
  const suites = settings['ssl.cipher.suites']
  if (!suites) return { minVersion: versions[0], maxVersion: versions.at(-1) }

  const ciphers = suites.map(openSslName).filter((name) => getCiphers().includes(name.toLowerCase()))
  const usable = versions.filter((version) =>
    ciphers.some((name) => name.startsWith('TLS_') === (version === 'TLSv1.3')),
  )
  if (usable.length === 0) throw view.error('ssl.cipher.suites', `holds no known suite for ${versions.join(' or ')}`)
  return { minVersion: usable[0], maxVersion: usable.at(-1), ciphers: ciphers.join(':') }
}

/** TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 is ECDHE-RSA-AES128-GCM-SHA256. Suites of TLS 1.3 have one name. */
function openSslName(suite: string): string {
  const name = suite.toUpperCase()
  if (!name.includes('_WITH_')) return name
  return name.replace(/^TLS_(?:RSA_WITH_)?|WITH_|CBC_|(?<=AES)_|(?<=POLY1305)_SHA256/g, '').replaceAll('_', '-')
}
