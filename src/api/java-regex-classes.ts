/** JavaScript sources (for the `u` flag) of Java's single-character classes. */

const SHORTHANDS: Record<string, string> = {
  d: '0-9',
  w: '\\w',
  s: ' \\t-\\r',
  h: ' \\t\\xa0\\u1680\\u180e\\u2000-\\u200a\\u202f\\u205f\\u3000',
  v: '\\n-\\r\\x85\\u2028\\u2029',
}

const POSIX = new Map(
  Object.entries({
    Lower: 'a-z',
    Upper: 'A-Z',
    ASCII: '\\0-\\x7f',
    Alpha: 'a-zA-Z',
    Digit: '0-9',
    Alnum: 'a-zA-Z0-9',
    Punct: '!-\\/:-@\\[-`\\{-~',
    Graph: '!-~',
    Print: ' -~',
    Blank: ' \\t',
    Cntrl: '\\0-\\x1f\\x7f',
    XDigit: '0-9a-fA-F',
    Space: ' \\t-\\r',
  }),
)

/** `\d`, `\W` and the like. */
export function shorthandClass(letter: string): string {
  const lower = letter.toLowerCase()
  return `[${letter === lower ? '' : '^'}${SHORTHANDS[lower]}]`
}

/** The inside of a class for `\p{name}`; undefined if it is not a POSIX class or a general category. */
export function propertyMembers(name: string, ignoreCase: boolean): string | undefined {
  const posix = POSIX.get(ignoreCase && (name === 'Lower' || name === 'Upper') ? 'Alpha' : name)
  const category = /^(?:Is)?(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfson]?)$/.exec(name)?.[1]
  if (category === undefined) return posix
  return `\\p{${ignoreCase && /^L[ult]$/.test(category) ? 'LC' : category}}`
}

/** A range of code points. Java ignores the case of ASCII letters only. */
export function rangeClass(low: number, high: number, ignoreCase: boolean): string {
  const otherCase = ignoreCase
    ? span(Math.max(low, 0x41) + 32, Math.min(high, 0x5a) + 32) +
      span(Math.max(low, 0x61) - 32, Math.min(high, 0x7a) - 32)
    : ''
  return `[${span(low, high)}${otherCase}]`
}

function span(low: number, high: number): string {
  return low > high ? '' : `\\u{${low.toString(16)}}-\\u{${high.toString(16)}}`
}
