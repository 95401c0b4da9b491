import { errorMessage } from '../../api/index.ts'
import type { Sasl } from '../../kafka/types.ts'
import { type LoginModule, parseJaas } from './jaas.ts'
import { oauthBearer } from './oauth.ts'
import type { SaslSettings } from './settings.ts'
import type { View } from './view.ts'

const JAAS = 'sasl.jaas.config'
const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer'] as const
const CHOICES = `use one of ${MECHANISMS.join(', ').toUpperCase()}`

export async function clientSasl(view: View, settings: SaslSettings): Promise<Sasl> {
  const mechanism = mechanismOf(view, settings['sasl.mechanism'])
  const { name, options } = loginModule(view, settings[JAAS])
  const modules = mechanism === 'oauthbearer' ? ['OAuthBearerLoginModule'] : ['PlainLoginModule', 'ScramLoginModule']
  if (!modules.includes(name.split('.').at(-1)!)) {
    throw view.error(JAAS, `must name ${modules.join(' or ')} for ${mechanism.toUpperCase()}`)
  }
  if (mechanism === 'oauthbearer') return { mechanism, token: await oauthBearer(view, settings, options) }

  const [username, password] = [options.get('username'), options.get('password')]
  if (!username || !password) throw view.error(JAAS, 'needs the options username and password')
  if (options.get('tokenauth')?.toLowerCase() === 'true') {
    throw view.error(JAAS, 'asks for a delegation token (tokenauth), which is not supported')
  }
  return { mechanism, username, password }
}

/** The secrets inside a JAAS text, which could turn up in a message without the rest of it. */
export function jaasSecrets(text = ''): string[] {
  try {
    return [...parseJaas(text).options]
      .filter(([key]) => /(?:password|secret|key)$/i.test(key))
      .map(([, value]) => value)
  } catch {
    return []
  }
}

function mechanismOf(view: View, text: string | undefined): Sasl['mechanism'] {
  const key = 'sasl.mechanism'
  if (text === undefined) throw view.missing(key, `its default, Kerberos (GSSAPI), is not supported, so ${CHOICES}`)
  const mechanism = MECHANISMS.find((each) => each === text.toLowerCase())
  if (mechanism) return mechanism
  throw view.error(key, `is ${/^gssapi$/i.test(text) ? 'Kerberos (GSSAPI)' : text}, which is not supported: ${CHOICES}`)
}

function loginModule(view: View, text: string | undefined): LoginModule {
  if (text === undefined) throw view.missing(JAAS, 'SASL needs credentials')
  try {
    return parseJaas(text)
  } catch (error) {
    throw view.error(JAAS, errorMessage(error))
  }
}
