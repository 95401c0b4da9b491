export interface LoginModule {
  readonly name: string
  readonly options: ReadonlyMap<string, string>
}

const FLAGS = ['required', 'requisite', 'sufficient', 'optional']
const CONTROL_ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

const GAP = /\s+|\/\/.*|\/\*[^]*?\*\//y
const WORD = /[^\s=;"']+/y
const QUOTED = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'/y
const BARE_VALUE = /[^\s;"']+/y
const MAX_LENGTH = 100_000

/** Parses `<module> required key="value" ...;`. What it throws never quotes the text, which holds a password. */
export function parseJaas(text: string): LoginModule {
  if (text.length > MAX_LENGTH) throw new Error(`is longer than ${MAX_LENGTH} characters`)
  const take = scanner(text)
  const name = take(WORD)
  if (!name || !FLAGS.includes(take(WORD)?.toLowerCase() ?? '')) {
    throw new Error('must start with a login module and the word "required"')
  }
  const options = new Map<string, string>()
  for (let key = take(WORD); key !== undefined; key = take(WORD)) {
    const value = take(/=/y) && (take(QUOTED) ?? take(BARE_VALUE))
    if (!value)
      throw new Error(`has a fault in option ${options.size + 1}: write it as name="value", and a quote as \\"`)
    options.set(key, /^["']/.test(value) ? unescape(value.slice(1, -1)) : value)
  }
  take(/;/y)
  if (take(/$/y) === undefined) throw new Error('must hold one login module, with each option as name="value"')
  return { name, options }
}

/** Gives the function that skips spaces and comments, then takes a token if it is next. */
function scanner(text: string): (token: RegExp) => string | undefined {
  let position = 0
  const match = (token: RegExp): string | undefined => {
    token.lastIndex = position
    const found = token.exec(text)?.[0]
    position += found?.length ?? 0
    return found
  }
  return (token) => {
    while (match(GAP));
    return match(token)
  }
}

/** As java.io.StreamTokenizer does. */
function unescape(text: string): string {
  return text.replace(/\\(?:([0-3][0-7]{2}|[0-7]{1,2})|([^]))/g, (_, octal: string | undefined, character: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : (CONTROL_ESCAPES[character] ?? character),
  )
}
