import { propertyMembers, rangeClass, shorthandClass } from './java-regex-classes.ts'

export interface Translation {
  /** For a JavaScript RegExp with the `u` flag. Java's group 1 is named `g1`. */
  readonly source: string
  readonly count: number
  readonly names: ReadonlyMap<string, number>
  /** Optional groups inside a repeat. Java keeps their text from an earlier round, and JavaScript forgets it. */
  readonly unsteady: ReadonlySet<number>
}

const MAX_LENGTH = 20_000
const MAX_DEPTH = 50
/** Each takes V8 long to compile, and nothing can interrupt that. */
const MAX_CATEGORIES = 100
const CONTROLS: Record<string, number> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 }
const BREAK = '[\\n\\r\\x85\\u2028\\u2029]'
const NOT_IN_CRLF = '(?!(?<=\\r)\\n)'

/** Spells a Java pattern in JavaScript's syntax. What would change its meaning on the way is refused. */
export function translateJavaRegex(pattern: string, flags: string): Translation {
  if (pattern.length > MAX_LENGTH) throw new Error(`A regex may have at most ${MAX_LENGTH} characters`)
  const unquoted = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (escape, quoted?: string) =>
    quoted === undefined ? escape : quoted.replace(/./gsu, (char) => `\\x{${char.codePointAt(0)!.toString(16)}}`),
  )
  return new Translator(flags ? `(?${flags})${unquoted}` : unquoted).translate()
}

class Translator {
  private at = 0
  private flags = ''
  private depth = 0
  private count = 0
  private atomics = 0
  private readonly names = new Map<string, number>()
  private readonly closed = new Set<number>()
  private readonly optional = new Set<number>()
  private readonly unsteady = new Set<number>()

  constructor(private readonly text: string) {}

  translate(): Translation {
    const source = this.alternatives()
    if (this.at < this.text.length) invalid('a ) closes no group')
    if (source.split('\\p{').length > MAX_CATEGORIES + 1) unsupported(`more than ${MAX_CATEGORIES} Unicode categories`)
    return { source, count: this.count, names: this.names, unsteady: this.unsteady }
  }

  /** Consumes a token if it comes next. */
  private take(token: RegExp): RegExpExecArray | null {
    if (this.flags.includes('x')) this.at += /^(?:[ \t-\r]|#.*)*/.exec(this.text.slice(this.at))![0].length
    token.lastIndex = this.at
    const match = token.exec(this.text)
    if (match) this.at = token.lastIndex
    return match
  }

  private groupsAfter(count: number): number[] {
    return Array.from({ length: this.count - count }, (_, index) => count + index + 1)
  }

  private alternatives(): string {
    const before = this.count
    const branches: string[] = []
    do {
      let branch = ''
      while (!this.take(/(?=[|)]|$)/y)) branch += this.flagChange() ? '' : this.repeat()
      branches.push(branch)
    } while (this.take(/\|/y))
    if (branches.length > 1) for (const group of this.groupsAfter(before)) this.optional.add(group)
    return branches.join('|')
  }

  private flagChange(token = /\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?\)/y): boolean {
    const [match, on = '', off = ''] = this.take(token) ?? []
    const unknown = /[^imsdxu]/.exec(on)
    if (unknown) unsupported(`the flag ${unknown[0]}`)
    this.flags = [...new Set(this.flags + on)].filter((flag) => !off.includes(flag)).join('')
    return match !== undefined
  }

  private repeat(): string {
    const before = this.count
    const atom = this.atom()
    const [, quantifier, min, max, mode = ''] = this.take(/([?*+]|\{(\d{1,9})(?:,(\d{0,9}))?\})([?+])?/y) ?? []
    if (quantifier === undefined) return atom
    if (max && Number(max) < Number(min)) invalid(`${quantifier} counts backwards`)
    for (const group of this.groupsAfter(before)) {
      if (quantifier !== '?' && this.optional.has(group)) this.unsteady.add(group)
      if (quantifier === '?' || quantifier === '*' || Number(min) === 0) this.optional.add(group)
    }
    const repeated = `(?:${atom})${quantifier}`
    return mode === '+' ? this.atomic(repeated) : repeated + mode
  }

  /** A lookahead never gives back what it matched. */
  private atomic(source: string): string {
    const name = `a${++this.atomics}`
    return `(?:(?=(?<${name}>${source}))\\k<${name}>)`
  }

  private atom(): string {
    if (this.take(/(?=\()/y)) return this.nested(() => this.group())
    if (this.take(/[?*+{]/y)) invalid(`${this.text[this.at - 1]} has nothing to repeat (any text is .*)`)
    const [, number, name] = this.take(/\\([1-9]\d*)|\\k<(\w+)>/y) ?? []
    if (number ?? name) return this.backReference(number ? Number(number) : this.names.get(name!))
    const special = this.take(/[.^$]|\\[AzZbB](?!\{g)/y)
    if (special) return this.special(special[0])
    return this.namedClass() ?? this.range(this.character())
  }

  private nested(read: () => string): string {
    if (++this.depth > MAX_DEPTH) unsupported(`nesting deeper than ${MAX_DEPTH} levels`)
    const source = read()
    this.depth--
    return source
  }

  private group(): string {
    const { flags, atomics } = this
    const plain = this.flagChange(/\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?:/y)
    const [, kind, name] = plain ? ['', ':'] : this.take(/\((?:\?(<?[=!]|>)|\?<([a-zA-Z][a-zA-Z\d]*)>)?/y)!
    const number = kind === undefined ? ++this.count : 0
    if (name !== undefined && this.names.has(name)) invalid(`two groups are named ${name}`)
    if (name !== undefined) this.names.set(name, number)
    const inside = this.alternatives()
    if (!this.take(/\)/y)) invalid('a ( is not closed')
    this.flags = flags
    this.closed.add(number)
    if (kind?.startsWith('<') && this.atomics > atomics) unsupported('a possessive repeat in a lookbehind')
    return kind === '>' ? this.atomic(inside) : `(?${kind ?? `<g${number}>`}${inside})`
  }

  private backReference(group: number | undefined): string {
    if (group === undefined || !this.closed.has(group) || this.optional.has(group)) {
      unsupported('a back reference to a group that may not have matched')
    }
    if (this.flags.includes('i')) unsupported('a back reference that ignores case')
    return `\\k<g${group}>`
  }

  private special(token: string): string {
    const unix = this.flags.includes('d')
    const lineBreak = unix ? '\\n' : BREAK
    const whole = unix ? '' : NOT_IN_CRLF
    const lastLineEnd = `${whole}(?=(?:${unix ? '' : '\\r\\n|'}${lineBreak})?$)`
    const multiline = this.flags.includes('m')
    const sources: Record<string, string> = {
      '.': this.flags.includes('s') ? '[^]' : `[^${lineBreak.replace(/[[\]]/g, '')}]`,
      '^': multiline ? `${whole}(?<=^|${lineBreak})(?!$)` : '^',
      $: multiline ? `${whole}(?=${lineBreak}|$)` : lastLineEnd,
      '\\A': '^',
      '\\z': '$',
      '\\Z': lastLineEnd,
    }
    return sources[token] ?? token
  }

  private namedClass(): string | undefined {
    if (this.take(/\[/y)) return this.nested(() => this.bracketClass())
    const [token, letter, braced, bare] = this.take(/\\([dwshvDWSHV])|\\[pP](?:\{([^}]*)\}|(\w))/y) ?? []
    if (token === undefined) return undefined
    if (letter !== undefined) return shorthandClass(letter)
    const members = propertyMembers(braced ?? bare!, this.flags.includes('i')) ?? unsupported(token)
    return `[${token[1] === 'P' ? '^' : ''}${members}]`
  }

  /** Unions and intersections become lookaheads at one character. */
  private bracketClass(): string {
    const negated = this.take(/\^/y)
    let tests = ''
    do {
      const members = [this.classMember()]
      while (!this.take(/(?=\]|&&)/y)) members.push(this.classMember())
      tests += `(?=${members.join('|')})`
    } while (this.take(/&&(?!\])/y))
    if (!this.take(/\]/y)) unsupported('&& with nothing after it')
    return `(?:${negated ? `(?!${tests})` : tests}[^])`
  }

  private classMember(): string {
    const named = this.namedClass()
    if (named !== undefined) return named
    const low = this.character()
    const high = this.take(/-(?![[\]])/y) ? this.character() : low
    if (high < low) invalid('a range of characters runs backwards')
    return this.range(low, high)
  }

  private range(low: number, high = low): string {
    const ignoreCase = this.flags.includes('i')
    if (ignoreCase && this.flags.includes('u') && high > 0x7f) unsupported('ignoring case outside ASCII')
    return rangeClass(low, high, ignoreCase)
  }

  private character(): number {
    const hex = this.take(
      /\\(?:x([\da-fA-F]{2})|x\{(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|u(?![dD][89abAB])([\da-fA-F]{4}))/y,
    )
    if (hex) return Number.parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16)
    const [, octal, control, letter] = this.take(/\\(?:0([0-3]?[0-7]{1,2})|c(.)|([a-zA-Z\d]))/sy) ?? []
    if (octal !== undefined) return Number.parseInt(octal, 8)
    if (control !== undefined) return control.charCodeAt(0) ^ 64
    if (letter !== undefined) return CONTROLS[letter] ?? unsupported(`\\${letter} as written here`)
    const [, escaped, plain] = this.take(/\\(.)|([^\\])/suy) ?? invalid('it ends inside a [ or after a backslash')
    return (escaped ?? plain!).codePointAt(0)!
  }
}

function invalid(reason: string): never {
  throw new Error(`Not a valid regex: ${reason}`)
}

function unsupported(what: string): never {
  throw new Error(`The regex uses ${what}, which is not supported`)
}
