import fc from 'fast-check'
import { compileDatePattern, compileJavaRegex, errorMessage } from '../../../src/api/index.ts'
import { runConnectDriver } from '../../support/connect-data/driver.ts'
import { samples } from '../../support/connect-data/generators.ts'
import {
  type Differences,
  documentedDifferences,
  sortOutcomes,
  transformDriver,
} from '../../support/transforms/oracle.ts'

type Answer = { error?: string; matches?: boolean; replaced?: string; text?: string; ms?: number }
type RegexCase = { regex: string; text: string; replacement: string }
type DateCase = { date: string; text?: string; ms?: number }

async function runBoth<Case>(cases: Case[], runHere: (input: Case) => Answer) {
  const answers = await runConnectDriver<Answer>(transformDriver(), cases)
  return cases.map((input, index) => {
    try {
      return { input, java: { ...answers[index] }, ours: runHere(input) }
    } catch (error) {
      return { input, java: { ...answers[index] }, ours: { error: errorMessage(error) } as Answer }
    }
  })
}

const one = fc.constantFrom
const joined = (parts: fc.Arbitrary<string>, maxLength: number, between = '') =>
  fc.array(parts, { minLength: 1, maxLength }).map((list) => list.join(between))

describe('regexes', () => {
  const CLASSES = String.raw`a a b b A 1 - _ \. . . \w \W \d \D \s \S \h \v \x61 \u0062 \0141 \n \Q.a\E \- ] }
    [ab] [^a] [a-c] [A-b] [\w.-] [^\d_] []a] [a-z&&[^b]] [^a[b]] [^a-c&&b-d] [a\Q]\E] [-a] [\w-a]
    \p{Lower} \P{Alpha} \p{Punct} \p{Lu} \pL \p{IsL}`.split(/\s+/)
  const ANCHORS = String.raw`^ $ \b \B \A \z \Z (?i) (?-i) (?s) (?m) (?d) (?<=a) (?<![ab]) \1`.split(' ')
  const quantifiers = one('', '', '', '?', '*', '+', '{2}', '{1,2}', '{0,}', '*?', '+?', '??', '*+', '++', '?+')

  // Each branch starts with a character that must be there, so no group can match empty text.
  function sequences(depth: number): fc.Arbitrary<string> {
    const group = (inside: fc.Arbitrary<string>) =>
      fc
        .tuple(one('(', '(', '(?:', '(?i:', '(?>'), inside, quantifiers)
        .map(([open, body, times]) => `${open}${body})${times}`)
    const single = fc.tuple(one(...CLASSES), quantifiers).map((parts) => parts.join(''))
    if (depth === 0) return joined(single, 2)
    const branch = fc.tuple(one('a', '.', '\\w'), fc.option(sequences(depth - 1), { nil: '', freq: 2 }))
    const branches = joined(
      branch.map((parts) => parts.join('')),
      2,
      '|',
    )
    const lookahead = fc.tuple(one('(?=', '(?!'), sequences(0)).map(([open, body]) => `${open}${body})`)
    return joined(fc.oneof(single, single, group(branches), group(branches), lookahead, one(...ANCHORS)), 3)
  }

  const cases = fc.record({
    regex: sequences(2),
    text: fc.string({
      unit: one('a', 'a', 'a', 'b', 'b', 'A', 'B', '1', '-', '.', '_', '\n', '\r', ' ', 'é'),
      maxLength: 5,
    }),
    replacement: one('<$0>', '<$0>', '<$1>', '$1$2', '$10', '\\$'),
  })
  const VALID = ['^(?!internal).*', '(?x) (\\w+) # name\n \\. (?<t>.*)', '(?iu)SHOP(.*)', '(o)*', '(\\w*)*\\.orders']
  const REFUSED = String.raw`( a) [a *a a** a{ a{3,1} [b-a] \ \y (?<n>a)(?<n>b) \p{IsGreek} \Gshop`.split(' ')
  const EXAMPLES = [...VALID, ...REFUSED].flatMap((regex) =>
    ['$1', '${t}', '$', 'x\\'].map((replacement) => ({ regex, text: 'shop.orders', replacement })),
  )

  const DIFFERENCES: Differences<RegexCase, Answer> = {
    'Syntax that is not supported': ({ ours }) => ours.error?.includes('not supported'),
    '`\\b` beside a letter outside ASCII': ({ input }) => /\\[bB]/.test(input.regex) && input.text.includes('é'),
    'A bad replacement': ({ input, java, ours }) =>
      ours.error?.startsWith('The replacement') && java.replaced === input.text,
    'A repeated group that can match empty text': ({ input }) => input.regex.includes('*)*'),
  }

  test('mean what they do to java.util.regex, but for the differences in the manual', async () => {
    const outcomes = await runBoth([...samples(cases, 12_000), ...EXAMPLES], ({ regex, text, replacement }) => {
      const compiled = compileJavaRegex(regex)
      return { matches: compiled.matches(text), replaced: compiled.replaceFirst(text, replacement) }
    })
    const { agreed, seen, unexplained } = sortOutcomes(outcomes, DIFFERENCES)
    expect(unexplained.slice(0, 12)).toEqual([])
    expect(seen).toEqual(documentedDifferences('Regexes that differ from Java'))
    expect(agreed.filter(({ java }) => java.matches).length).toBeGreaterThan(500)
  }, 240_000)
})

describe('date patterns', () => {
  const FIELDS =
    'G y yy yyyy YY YYYY M MM MMM MMMM LLL w ww W D DDD d dd F E EEEE u a H HH k K hh m mm ss S SSS SSSSSS z zzzz Z X XXX'
  const anyPatterns = joined(one(...FIELDS.split(' '), "'T'", "''", "'o''clock'", '-', ':'), 5, ' ')
  const days = one(
    'yyyy-MM-dd',
    'yyyyMMdd',
    'd/M/yyyy',
    'EEE, d MMM yyyy',
    'MMMM d, y G',
    'yyyy-DDD',
    "YYYY-'W'ww-u",
    'yyyy-MM',
  )
  const times = one('', "'T'HH:mm", ' HHmmssSSS', ' H:m:s.SSS', ' h:mm a', ' kk:mm', ' KK:mm:ss a', ' HH:mm:ss S')
  const instants = fc.oneof(fc.integer({ min: -1.1e13, max: 2.5e14 }), fc.integer({ min: 0, max: 2e12 }))
  const zones = one(
    ['', ''],
    ['X', 'Z'],
    ['X', '-08'],
    ['XX', '+0530'],
    ['XXX', '-03:30'],
    ['Z', '+0200'],
    [' z', ' GMT+01:00'],
    ...['UTC', 'GMT', 'EST', 'EDT', 'CST', 'MDT', 'PST', 'pdt', 'CET', 'CEST', 'EET', 'WEST', 'JST'].map((name) => [
      ' z',
      ` ${name}`,
    ]),
  )
  const readings = fc
    .tuple(days, times, zones, fc.integer({ min: 1e12, max: 2e12 }))
    .map(([day, time, [letters, zone], ms]) => ({
      date: day + time + letters,
      text: compileDatePattern(day + time).format(ms) + zone,
    }))
  const EXAMPLES: DateCase[] = [
    ...['2025-13-01', '2025-02-30', '2025-04-23T09:30', '25-04-23', '1500-03-01', 'soon', ' 2025-4-3 '].map((text) => ({
      date: 'yyyy-MM-dd',
      text,
    })),
    { date: 'dd.MM.yy', text: '23.04.25' },
    { date: 'dd.MM.yy', text: '23.04.85' },
    { date: 'EEE yyyy-MM-dd', text: 'Mon 2025-04-23' },
    { date: 'YYYY-MM-dd', text: '2025-04-23' },
    { date: 'ss.SSS', text: '01.5' },
    { date: 'ss.SSSSSS', text: '01.123456' },
    { date: 'hh:mm', text: '12:30' },
    { date: 'hh:mm', text: '15:30' },
    { date: 'HH:mmX', text: '09:30+05:30' },
    { date: 'HH:mmZ', text: '09:30Z' },
    { date: 'HH:mm z', text: '09:30 IST' },
    ...['yyyy-MM-ddTHH', "yyyy'T", 'XXXX', 'yyyy-MM-dd'].map((date) => ({ date, ms: -2e13 })),
  ]

  const DIFFERENCES: Differences<DateCase, Answer> = {
    'No such date, or a wrong weekday': ({ input, ours }) =>
      EXAMPLES.includes(input) && ours.error?.includes('no such date'),
    'Text is left over': ({ input }) => input.text === '2025-04-23T09:30',
    'A short year for `yyyy`': ({ input }) => input.text === '25-04-23',
    'Reading `Y` without `w`': ({ ours }) => ours.error?.includes('year of a week'),
    'Reading `S` after a point or comma': ({ input, ours }) =>
      (input.text === '01.5' && ours.ms === 1500) || (input.text === '01.123456' && ours.ms === 1123),
    'Reading `h` without `a`': ({ input, ours }) => input.text === '12:30' && ours.ms === 45_000_000,
    'Reading an offset': ({ input, ours }) =>
      (input.text === '09:30+05:30' && ours.ms === 14_400_000) || (input.text === '09:30Z' && ours.ms === 34_200_000),
    'Reading a zone name': ({ input, ours }) => input.text === '09:30 IST' && ours.error !== undefined,
    'Days before 15 October 1582': ({ input, ours }) => (input.ms ?? ours.ms ?? 0) < Date.UTC(1582, 9, 15),
  }

  test('mean what they do to SimpleDateFormat, but for the differences in the manual', async () => {
    const writings = samples(fc.record({ date: anyPatterns, ms: instants }), 5000)
    const cases: DateCase[] = [...writings, ...samples(readings, 5000), ...EXAMPLES]
    const outcomes = await runBoth(cases, ({ date, text, ms }) =>
      ms === undefined ? { ms: compileDatePattern(date).parse(text!) } : { text: compileDatePattern(date).format(ms) },
    )
    const { agreed, seen, unexplained } = sortOutcomes(outcomes, DIFFERENCES)
    expect(unexplained.slice(0, 12)).toEqual([])
    expect(seen).toEqual(documentedDifferences('Date patterns that differ from Java'))
    expect(agreed.length).toBeGreaterThan(9900)
  }, 240_000)
})
