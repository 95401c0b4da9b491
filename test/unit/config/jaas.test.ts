import fc from 'fast-check'
import { parseJaas } from '../../../src/config/clients/jaas.ts'

const gap = fc.constantFrom(' ', '\t', '\r\n  ', ' /* note */ ', ' // note\n')

test('gives back any options, however they are quoted and spaced', () => {
  const options = fc.dictionary(fc.stringMatching(/^[a-zA-Z][\w.-]*$/), fc.string({ unit: 'binary-ascii' }))
  fc.assert(
    fc.property(options, fc.constantFrom('"', "'"), gap, fc.constantFrom('=', ' = '), (given, quote, space, equals) => {
      const written = Object.entries(given).map(
        ([key, value]) => `${key}${equals}${quote}${value.replace(/["'\\]/g, '\\$&')}${quote}`,
      )
      const parsed = parseJaas(['a.Module', 'required', ...written, ';'].join(space))
      expect(parsed).toEqual({ name: 'a.Module', options: new Map(Object.entries(given)) })
    }),
    { seed: 1 },
  )
})

test('promise 7: never quotes the text when it refuses it', () => {
  const piece = fc.constantFrom('hunter2', '"', "'", '=', ';', ' ', '\\', '/*', 'required')
  const outcome = (text: string) => {
    try {
      return parseJaas(text) && 'parsed'
    } catch (error) {
      return String(error)
    }
  }
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(outcome(`M required ${pieces.join('')}`)).not.toMatch(/hunter2|TypeError/)
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('takes bare values, escapes, any case of flag and no final semicolon', () => {
  const { options } = parseJaas('M REQUIRED user=ann password=a//b== text="\\t\\101\\q"')
  expect(Object.fromEntries(options)).toEqual({ user: 'ann', password: 'a//b==', text: '\tAq' })
})

test.each([
  ['M username="a";', 'the word "required"'],
  ['M required username="a" password="b;', 'a fault in option 2'],
  ['M required password="a"b";', 'a fault in option 2'],
  ['M required; N required;', 'one login module'],
  [`M required a="${'b'.repeat(100_000)}";`, 'longer than'],
])('refuses a malformed text (%#)', (text, message) => {
  expect(() => parseJaas(text)).toThrow(message)
})
