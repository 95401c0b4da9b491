import fc from 'fast-check'
import {
  ConfigError,
  RecordError,
  compileDatePattern,
  compileJavaRegex,
  errorMessage,
  parseFieldPath,
} from '../../../src/api/index.ts'

const SEEDED = { seed: 5, numRuns: 2000 }
const noise = (units: string) => fc.string({ unit: fc.constantFrom(...units.split(' ')), maxLength: 8 })

/** The message of what a call throws, unless that is one of the engine's own errors. */
function refusal(call: () => unknown) {
  try {
    call()
    return ''
  } catch (error) {
    if (/^(Syntax|Type|Range)Error$/.test((error as Error).name)) throw error
    return errorMessage(error)
  }
}

describe('Java regexes', () => {
  test.each([
    ['^(?!internal).*', 'orders', 'internal.x'],
    ['a|ab', 'ab', 'abc'],
    ['a(?i)b', 'aB', 'AB'],
    ['\\Qa.b\\E', 'a.b', 'axb'],
    ['[a-z&&[^x]]+', 'abc', 'axc'],
    ['a*+a?', 'aa', 'b'],
    ['(?>a|ab)c', 'ac', 'abc'],
    ['\\p{Alpha}\\-\\_', 'a-_', 'é-_'],
    ['(\\w)\\1', 'aa', 'ab'],
  ])('%s matches %s and not %s', (pattern, yes, no) => {
    const regex = compileJavaRegex(pattern)
    expect([regex.matches(yes), regex.matches(no)]).toEqual([true, false])
  })

  test('takes flags and replaces the first match', () => {
    expect(compileJavaRegex('(A)(x)?', 'i').replaceFirst('banana', '[$1$2$10\\$&]')).toBe('b[aa0$&]nana')
  })

  test('a pattern that backtracks without end is stopped, and stays stopped', () => {
    const regex = compileJavaRegex('(a+)+b')
    expect(() => regex.matches('a'.repeat(100))).toThrow(ConfigError)
    expect(() => regex.matches('ab')).toThrow('takes too long')
  })

  test.each([
    ['('.repeat(51), 'nesting deeper'],
    ['a'.repeat(20_001), 'at most 20000'],
    ['\\pL'.repeat(101), 'more than 100 Unicode categories'],
    ['(a)?\\1', 'back reference'],
    ['\\p{IsGreek}', 'not supported'],
  ])('refuses what it cannot honour (%#)', (pattern, message) => {
    expect(() => compileJavaRegex(pattern)).toThrow(message)
  })

  test('a pattern that V8 cannot compile, as in Node 20, is refused at once', () => {
    expect(refusal(() => compileJavaRegex('.'.repeat(19_000)).matches('a'))).toMatch(/^$|too large|too long/)
  })

  test('any text compiles or is refused in our own words', () => {
    const texts = noise('a ( ) (? (?< (?x) (?i) [ ] ^ - && \\ \\Q \\p \\k { } 1 , * + ? | = ! > : # 😀')
    fc.assert(
      fc.property(texts, (text) => {
        expect(refusal(() => compileJavaRegex(text))).toMatch(/^$|regex/)
      }),
      SEEDED,
    )
  })
})

describe('date patterns', () => {
  test.each([
    ['dd-MM-yyyy HH:mm', ' 23-4-2025  9:30\r\n', '2025-04-23T09:30:00Z'],
    ['d MMM yyyy h:mm a z', '23 APRIL 2025 12:05 am CEST', '2025-04-22T22:05:00Z'],
    ["yyyy-MM-dd'T'HH:mm:ss.SSSX", '2025-04-23T09:30:00.123456+05:30', '2025-04-23T04:00:00.123Z'],
    ['yyyyMMddHHmm', '000101010930', '0001-01-01T09:30:00Z'],
  ])('%s reads %j', (pattern, text, expected) => {
    expect(compileDatePattern(pattern).parse(text)).toBe(Date.parse(expected))
  })

  test.each([
    ['yyyy-MM-dd', '2025-13-01', 'no such date or time (see M)'],
    ['yyyy-MM-dd', '2025-02-29', 'no such date or time (see d)'],
    ['yyyy-MM-dd HH:mm', '2025-02-01 24:00', 'no such date or time (see H)'],
    ['yyyy-MM-dd', '2025-02-01 09:30', 'more follows after character 10'],
    ['dd/MM/yyyy', '01/02/25', 'stops fitting at character 7'],
    ['yyyyMMdd', '2025111', 'stops fitting'],
    ['YYYY-MM-dd', '2025-02-01', 'the calendar year is y'],
  ])('%s refuses %s', (pattern, text, message) => {
    expect(() => compileDatePattern(pattern).parse(text)).toThrow(RecordError)
    expect(() => compileDatePattern(pattern).parse(text)).toThrow(message)
  })

  test.each(['G yyyy-MM-dd HH:mm:ss.SSS Z', 'G EEEE yyyy DDD hh:mm:ss,SSS a', 'G yyyy MMM d W F u kkmmssSSS'])(
    '%s reads back what it writes',
    (text) => {
      const { parse, format } = compileDatePattern(text)
      fc.assert(
        fc.property(fc.integer({ min: -1e14, max: 1e15 }), (ms) => {
          expect(parse(format(ms))).toBe(ms)
        }),
        SEEDED,
      )
    },
  )

  test('any pattern and text give a time or a clear refusal', () => {
    fc.assert(
      fc.property(noise("y M MMM d D w E a h S z X ' - . q"), noise('1 0 99 - . + : Z May pm'), (pattern, text) => {
        const read = () => expect(compileDatePattern(pattern).parse(text)).not.toBeNaN()
        expect(refusal(read)).toMatch(/^$|date pattern|not a time/)
      }),
      SEEDED,
    )
  })
})

describe('field paths', () => {
  test.each([
    ['a.b', ['a', 'b']],
    ['`a.b`.c', ['a.b', 'c']],
    ['a`b.`c`d`', ['a`b', 'c`d']],
    ['`a\\`.b`', ['a`.b']],
    ['a.', ['a', '']],
  ])('%s has the steps %j under V2, and one under V1', (text, steps) => {
    expect([parseFieldPath(text, 'V2'), parseFieldPath(text, 'V1')]).toEqual([steps, [text]])
  })

  test('any names can be quoted', () => {
    fc.assert(
      fc.property(fc.array(noise('a . ` é'), { minLength: 1 }), (names) => {
        const text = names.map((name) => `\`${name.replaceAll('`.', '\\`.')}\``).join('.')
        expect(parseFieldPath(text, 'V2')).toEqual(names)
      }),
      SEEDED,
    )
  })

  test('a path of too many steps is refused', () => {
    expect(() => parseFieldPath('a.'.repeat(101), 'V2')).toThrow('at most 100 steps')
  })
})
