export const HEADER_PREFIX = 'ce_'
export const CONTENT_TYPE = 'content-type'

const JSON_TYPE = /^(?:[^/;]+\/(?:[^;]*\+)?)?json\s*(?:;|$)/i
const STRUCTURED_TYPE = /^\s*application\/cloudevents/i
const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?) ?(?:Z|([+-]\d\d)(?::?(\d\d))?)$/i
/** Splits any text as RFC 3986 does: scheme, well-formed authority, path and query, fragment. */
const URI_PARTS =
  /^(?:([a-z][a-z\d+.-]*:))?(\/\/(?:[\w.~!$&'()*+,;=:-]*@)?(?:\[[\da-f:.]+\]|[\w.~!$&'()*+,;=-]*)(?::\d*)?(?=[/?#]|$))?([^#]*)(?:#(.*))?$/is
const PLAIN_PATH = /^\/\w[\w./-]*$/
const NOT_IN_URI = /[^\w.~!$&'()*+,;=:@/?%-]+|%(?![\da-f]{2})/gi

export function isJsonType(contentType: string): boolean {
  return JSON_TYPE.test(contentType.trimStart())
}

export function isStructuredType(contentType: string): boolean {
  return STRUCTURED_TYPE.test(contentType)
}

/** Respells a time that has an offset, such as KIE's `+0200`, as RFC 3339. Gives undefined for other text. */
export function rfc3339(text: string): string | undefined {
  const [, day, clock, hours, minutes = '00'] = TIME.exec(text.trim()) ?? []
  return day && `${day}T${clock}${hours === undefined ? 'Z' : `${hours}:${minutes}`}`
}

/** Percent-encodes whatever keeps text from being a URI reference, and leaves a valid one as it is. */
export function uriReference(text: string): string {
  if (PLAIN_PATH.test(text)) return text
  const [, scheme = '', authority = '', rest = '', fragment] = URI_PARTS.exec(text)!
  let path = escaped(rest)
  // Neither may be mistaken for the part that would come before it.
  if (authority === '') path = path.replace(/^\/\//, '/%2F')
  if (scheme + authority === '') path = path.replace(/^[^/?]+/, (first) => first.replaceAll(':', '%3A'))
  return `${scheme}${authority}${path}${fragment === undefined ? '' : `#${escaped(fragment)}`}`
}

function escaped(text: string): string {
  return text.replace(NOT_IN_URI, (part) => Buffer.from(part).toString('hex').toUpperCase().replace(/../g, '%$&'))
}
