import { type Context, Script, createContext } from 'node:vm'
import { ConfigError } from './errors.ts'
import { type Translation, translateJavaRegex } from './java-regex-syntax.ts'

/** A call costs about 0.1 ms, so cache answers per topic. Both throw a ConfigError once the pattern proves too slow. */
export interface JavaRegex {
  /** Whether the whole text matches. */
  matches(text: string): boolean
  /** The replacement may hold `$1`, `${name}` and backslash escapes. A bad one throws even if nothing matches. */
  replaceFirst(text: string, replacement: string): string
}

/** A pattern may use this much CPU time at once, and earns some back with each call. */
const MAX_CREDIT_MS = 250
const CREDIT_PER_CALL_MS = 2
/** Once slow calls have taken this long in one turn of the event loop, further patterns get only the least credit. */
const TURN_CREDIT_MS = 1000
const LEAST_CREDIT_MS = 10
const MAX_REPLACEMENT_LENGTH = 1000

/** Compiles a `java.util.regex` pattern. `flags` are the letters of `(?i)` and the like. Throws if it is not usable. */
export function compileJavaRegex(pattern: string, flags = ''): JavaRegex {
  const translation = translateJavaRegex(pattern, flags)
  const whole = new RegExp(`^(?:${translation.source})$`, 'u')
  const first = new RegExp(translation.source, 'u')
  const exec = meteredExec(pattern)
  // V8 compiles on first use, and a pattern that it cannot compile should be refused now.
  exec(whole, '')
  return {
    matches: (text) => exec(whole, text) !== null,
    replaceFirst(text, replacement) {
      const parts = parseReplacement(replacement, translation)
      const match = exec(first, text)
      if (match === null) return text
      const filled = parts.map((part) =>
        typeof part === 'string' ? part : part === 0 ? match[0] : (match.groups![`g${part}`] ?? ''),
      )
      return text.slice(0, match.index) + filled.join('') + text.slice(match.index + match[0].length)
    },
  }
}

let slowThisTurn = 0

/** A config can hold hundreds of patterns that each stay just within their own credit. */
function chargeTurn(ms: number): void {
  if (ms <= CREDIT_PER_CALL_MS) return
  if (slowThisTurn === 0) setImmediate(() => (slowThisTurn = 0))
  slowThisTurn += ms
}

let sandbox: Context | undefined
const EXEC = new Script('regex.exec(text)')

/** A script's timeout is the one way to interrupt V8's matcher. It counts wall time, so CPU time has the last word. */
function meteredExec(pattern: string): (regex: RegExp, text: string) => RegExpExecArray | null {
  let credit = MAX_CREDIT_MS
  return (regex, text) => {
    sandbox = Object.assign(sandbox ?? createContext(), { regex, text })
    if (slowThisTurn > TURN_CREDIT_MS) credit = Math.min(credit, LEAST_CREDIT_MS)
    while (credit > 0) {
      const before = process.cpuUsage()
      try {
        const match = EXEC.runInContext(sandbox, { timeout: Math.ceil(credit) }) as RegExpExecArray | null
        credit = Math.min(MAX_CREDIT_MS, credit + CREDIT_PER_CALL_MS)
        return match
      } catch (error) {
        if ((error as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
          throw new ConfigError('The regex is too large to run. Shorten it')
        }
      } finally {
        const spent = process.cpuUsage(before).user / 1000
        credit -= spent
        chargeTurn(spent)
      }
    }
    throw new ConfigError(`The regex ${pattern} takes too long. Remove repeats inside repeats, such as (a+)+`)
  }
}

/** Gives literal texts and group numbers. */
function parseReplacement(replacement: string, groups: Translation): (string | number)[] {
  if (replacement.length > MAX_REPLACEMENT_LENGTH)
    throw new Error(`A replacement may have at most ${MAX_REPLACEMENT_LENGTH} characters`)
  const tokens = replacement.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|([^\\$]+)|./gs)
  return [...tokens].flatMap(([token, escaped, digits = '', name, plain]) => {
    const literal = escaped ?? plain
    if (literal !== undefined) return [literal]
    if (token.length === 1)
      throw new Error(`The replacement has a stray ${token}. Write \\${token} for the sign itself`)
    // As in Java, $12 is group 1 and a 2 unless there are twelve groups.
    let length = 1
    while (length < digits.length && Number(digits.slice(0, length + 1)) <= groups.count) length++
    const group = name === undefined ? Number(digits.slice(0, length)) : groups.names.get(name)
    if (group === undefined || group > groups.count) {
      throw new Error(`The replacement uses ${token}, but the regex has no such group`)
    }
    if (groups.unsteady.has(group)) {
      throw new Error(`The replacement uses ${token}, an optional group inside a repeat, which is not supported`)
    }
    return [group, digits.slice(length)]
  })
}
