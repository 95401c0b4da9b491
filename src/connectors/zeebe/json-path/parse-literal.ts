import { Decimal, type Value, type ValueObject, parseNumber, setMember } from '../../../api/index.ts'
import { COMMA, type Scanner } from './scanner.ts'

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' }

/** Reads a JSON value, in which text may also have single quotes. */
export function readLiteral(scanner: Scanner): Value {
  if (scanner.sees(/['"]/y)) return readText(scanner)
  if (scanner.take(/\[\s*/y)) return readItems(scanner, /\s*]/y, ']', () => readLiteral(scanner))
  if (scanner.take(/{\s*/y)) return readObject(scanner)
  const word = scanner.take(/(?:true|false|null)\b/y)
  if (word) return word === 'null' ? null : word === 'true'
  const text = scanner.need(/-?\d[\d.]*(?:e[+-]?\d+)?/iy, 'a path, a number, quoted text, true, false or null')
  const number = parseNumber(text) ?? scanner.fail(`${text} is not a number`)
  // Text equals a number only if it is spelt alike, so 1.50 has to keep its zero.
  return String(number) === text ? number : new Decimal(text)
}

export function readText(scanner: Scanner): string {
  const quoted = scanner.need(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/sy, 'text with a quote at each end')
  return quoted.slice(1, -1).replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code?: string, letter: string = '') => {
    if (code) return String.fromCharCode(Number.parseInt(code, 16))
    return letter === 'u' ? scanner.fail('\\u needs four hexadecimal digits') : (ESCAPES[letter] ?? letter)
  })
}

/** Reads what follows an opening bracket: any number of items with commas between them, then the closing one. */
export function readItems<T>(scanner: Scanner, closing: RegExp, bracket: string, read: () => T): T[] {
  if (scanner.take(closing)) return []
  const items = scanner.nested(() => scanner.list(COMMA, read))
  scanner.need(closing, `a comma or ${bracket}`)
  return items
}

function readObject(scanner: Scanner): ValueObject {
  const object: ValueObject = {}
  readItems(scanner, /\s*}/y, '}', () => {
    const name = readText(scanner)
    scanner.need(/\s*:\s*/y, 'a colon')
    setMember(object, name, readLiteral(scanner))
  })
  return object
}
