import { fileURLToPath } from 'node:url'
import { errorMessage } from '../../api/index.ts'
import { readConfigText } from '../files.ts'
import { type Config, withoutPrefix } from '../settings.ts'
import { type SaslSettings, tlsSettings } from './settings.ts'
import { clientTls } from './tls.ts'
import { clientCredentials } from './token-endpoint.ts'
import { View, layer } from './view.ts'

const TOKEN_URL = 'sasl.oauthbearer.token.endpoint.url'
const JAAS = 'sasl.jaas.config'

type TokenSource = () => Promise<string>

/** Makes the function that gives a token for each new connection. Nothing is fetched until it is called. */
export async function oauthBearer(
  view: View,
  settings: SaslSettings,
  jaas: ReadonlyMap<string, string>,
): Promise<() => Promise<{ value: string; extensions: Config }>> {
  const options = Object.fromEntries(jaas)
  const url = settings[TOKEN_URL]
  const source = url === undefined ? unsecured(view, options) : await fromUrl(view, url, settings, options)
  const extensions = withoutPrefix(options, url === undefined ? 'unsecuredLoginExtension_' : 'extension_')
  return async () => ({ value: await source(), extensions })
}

async function fromUrl(view: View, text: string, settings: SaslSettings, options: Config): Promise<TokenSource> {
  const url = URL.canParse(text) ? new URL(text) : undefined
  // Read each time, since whatever writes the file also renews it.
  if (url?.protocol === 'file:' && !url.host) return async () => (await readConfigText(fileURLToPath(url))).trim()
  if (!url || !/^https?:$/.test(url.protocol)) throw view.error(TOKEN_URL, 'must be an https:, http: or file:/// URL')

  const id = settings['sasl.oauthbearer.client.credentials.client.id'] ?? options.clientId
  const secret = settings['sasl.oauthbearer.client.credentials.client.secret'] ?? options.clientSecret
  if (!id || !secret) throw view.error(JAAS, 'needs the options clientId and clientSecret')
  const encode = settings['sasl.oauthbearer.header.urlencode'] ? encodeURIComponent : String
  return clientCredentials({
    url,
    auth: `${encode(id)}:${encode(secret)}`,
    scope: settings['sasl.oauthbearer.scope'] ?? options.scope,
    timeoutMs: settings['sasl.login.read.timeout.ms'],
    tls: await endpointTls(view, options),
  })
}

/** As in Java, TLS to the token endpoint is set by `ssl.*` options inside the JAAS text. */
async function endpointTls(view: View, options: Config): ReturnType<typeof clientTls> {
  const inner = new View([layer(options, '')])
  try {
    return await clientTls(inner, inner.read(tlsSettings))
  } catch (error) {
    throw view.error(JAAS, `has a bad option: ${errorMessage(error)}`)
  }
}

/** Kafka's unsigned tokens, for development. */
function unsecured(view: View, options: Config): TokenSource {
  const claimsOf = (kind: string, convert: (text: string) => unknown): [string, unknown][] =>
    Object.entries(withoutPrefix(options, `unsecuredLogin${kind}Claim_`)).map(([name, text]) => [name, convert(text)])
  const claims = Object.fromEntries([
    ...claimsOf('String', String),
    ...claimsOf('Number', Number),
    ...claimsOf('List', (text) => text.slice(1).split(text.charAt(0))),
  ])
  if (Object.keys(claims).length === 0) throw view.missing(TOKEN_URL, 'OAUTHBEARER needs a source of tokens')
  const lifetime = Number(options.unsecuredLoginLifetimeSeconds ?? 3600)
  if (!(lifetime > 0)) throw view.error(JAAS, 'needs a positive unsecuredLoginLifetimeSeconds')
  const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url')
  return async () => {
    const iat = Math.floor(Date.now() / 1000)
    return `${encode({ alg: 'none' })}.${encode({ ...claims, iat, exp: iat + lifetime })}.`
  }
}
