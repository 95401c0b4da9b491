import { OutcomeUnknownError, RecordError, RetriableError } from '../../api/index.ts'
import type { Answer, NoAnswer } from './client.ts'

interface Attempt {
  /** The method and the URL. */
  readonly label: string
  /** Whether a repeat would count twice. */
  readonly adds: boolean
  /** To keep out of messages, in case a proxy echoes it. */
  readonly apiKey?: string
}

const REFUSED = new Set([400, 413, 422])
const TURNED_AWAY = new Set([408, 425, 429, 503])
/** Envoy answers 503, where other proxies answer 502, if Gorse took the request and then went away. */
const CUT_OFF = /reset reason: (?:connection termination|remote reset)/
/** MySQL and Postgres refuse some content, such as an id of over 256 characters, and Gorse then answers 500. */
const STORE_REFUSAL =
  /too long for (?:column|type)|invalid byte sequence|value (?:is )?out of range|Incorrect (?:string|datetime) value/
/** How Go and nginx answer plain HTTP on a TLS port, and nginx a bad client certificate: 400, but not for content. */
const TLS_REFUSAL = /to (?:an )?HTTPS (?:server|port)|SSL certificate/
/** Gorse's own 429 is a quota, which no wait lifts. A proxy's is throttling. */
const QUOTA = /(?:size|count) exceeds limit/
const TLS_FAULT = /CERT|SSL|TLS|SIGNATURE|EPROTO/
/** TLS 1.3 judges a client's certificate after the client has begun to send. */
const CLIENT_CERTIFICATE_FAULT = /ALERT_.*(?:CERTIFICATE|UNKNOWN_CA)/
const MAX_QUOTE_LENGTH = 300

/** The words of Postgres and of MySQL. */
export const DEADLOCK = /deadlock detected|Deadlock found when trying to get lock/

/** The error that an outcome stands for, of the kind that tells the runtime what to do; undefined if all is stored. */
export function failureOf(outcome: Answer | NoAnswer, attempt: Attempt): Error | undefined {
  if ('sent' in outcome) return connectionFailure(outcome, attempt)
  const { status, headers, text } = outcome
  if (status < 300 && (headers['content-type']?.includes('json') || text.startsWith('{'))) return undefined
  // Hiding a short API key could garble the words that a deadlock is known by.
  const words = DEADLOCK.exec(text)?.[0] ?? quote(text, attempt)
  const message = `Gorse answered ${status} to ${attempt.label}${words && `: ${words}`}`
  const advice = configAdvice(outcome, attempt)
  if (advice) return new Error(`${message}. ${advice}`)
  if (REFUSED.has(status) || (status === 500 && STORE_REFUSAL.test(text))) return new RecordError(message)
  if (TURNED_AWAY.has(status) && !CUT_OFF.test(text)) return new RetriableError(message)
  return status >= 500 ? interruption(message, attempt) : new Error(message)
}

/** For answers that no record and no wait is the cure for. */
function configAdvice({ status, headers, text }: Answer, attempt: Attempt): string | undefined {
  if (status < 300) return "That is not how Gorse's API answers. Check gorse.endpoint"
  if (status < 400) {
    return `Redirects are not followed. Point gorse.endpoint at the server behind ${quote(headers.location ?? 'it', attempt)}`
  }
  if (status === 401 || status === 403) return 'Check gorse.api.key'
  if (status === 404 || status === 405) return 'Check gorse.endpoint, which /api is appended to'
  if (status === 400 && TLS_REFUSAL.test(text)) return 'Check gorse.endpoint and the gorse.tls settings'
  return status === 429 && QUOTA.test(text) ? "Raise the quota in Gorse's config" : undefined
}

function connectionFailure({ reason, code = '', sent }: NoAnswer, attempt: Attempt): Error {
  const message = `${attempt.label} failed: ${reason}`
  if (CLIENT_CERTIFICATE_FAULT.test(code) || (!sent && TLS_FAULT.test(code))) {
    return new Error(`${message}. Check gorse.endpoint, gorse.tls.ca, gorse.tls.cert and gorse.tls.key`)
  }
  return sent ? interruption(message, attempt) : new RetriableError(message)
}

/** Gorse may or may not have stored the request. */
function interruption(message: string, { adds }: Attempt): Error {
  return adds ? new OutcomeUnknownError(message) : new RetriableError(message)
}

function quote(text: string, { apiKey }: Attempt): string {
  const safe = apiKey ? text.replaceAll(apiKey, '[hidden]') : text
  return safe.replace(/\s+/g, ' ').trim().slice(0, MAX_QUOTE_LENGTH)
}
