import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { parseJson, stringifyJson } from '../../../src/api/index.ts'
import { compileJsonPath } from '../../../src/connectors/zeebe/json-path/index.ts'
import zeebeSink from '../../../src/connectors/zeebe/sink/index.ts'
import { runJava } from '../../support/maven.ts'
import { openPlugin, sinkRecord } from '../../support/plugin.ts'
import { freePort } from '../../support/wait.ts'
import { CASES, DOCUMENT } from '../../support/zeebe/json-path-cases.ts'

interface Question {
  path: string
  document: string
}

interface Answer {
  outcome: 'found' | 'missing' | 'refused' | 'failed'
  json?: string
  /** What `toString` gives, which is how the Java connector makes a name or key. */
  text?: string
}

const askJayway = (questions: Question[]) =>
  runJava<Answer>(
    {
      source: fileURLToPath(new URL('JsonPathOracle.java', import.meta.url)),
      coordinates: ['com.jayway.jsonpath:json-path:2.8.0', 'com.fasterxml.jackson.core:jackson-databind:2.17.2'],
    },
    questions,
  )

function askMillrace({ path, document }: Question): Answer {
  const value = compileJsonPath(path)(parseJson(document))
  return value === undefined ? { outcome: 'missing' } : { outcome: 'found', json: stringifyJson(value) }
}

const of = fc.constantFrom
const joined = (...parts: (string | fc.Arbitrary<unknown>)[]) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''))
const listed = (item: fc.Arbitrary<unknown>, minLength: number, maxLength: number, separator = ',') =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(separator))

const scalar = of(
  '0',
  '1',
  '2',
  '-3',
  '2.5',
  '2.0',
  '9007199254740993',
  '"1"',
  '"2.0"',
  '"x"',
  '"xy"',
  '""',
  'true',
  'null',
)
const names = ['a', 'b', 'c', 'x-y', '*', '__proto__']

function documentOf(depth: number): fc.Arbitrary<string> {
  const below = depth === 0 ? scalar : fc.oneof(scalar, documentOf(depth - 1), documentOf(depth - 1))
  const members = fc.tuple(below, below, fc.option(below, { freq: 2 }), of(...names.slice(2)), fc.boolean())
  const object = members.map(([a, b, other, name, flipped]) => {
    const all = [`"a":${a}`, `"b":${b}`, ...(other ? [`"${name}":${other}`] : [])]
    return `{${(flipped ? all.slice(1).reverse() : all).join(',')}}`
  })
  return fc.oneof(object, joined('[', listed(below, 0, 4), ']'))
}

const index = fc.integer({ min: -3, max: 3 })
const quoted = of('a', 'b', ...names).map((name) => `'${name}'`)
const member = fc.oneof(of('.a', '.b'), of('.a', '.b', '.c', '.x-y'), joined('[', quoted, ']'))
const several = joined('[', listed(quoted, 2, 3), ']')
const elements = fc.oneof(
  of('[*]', '.*'),
  joined('[', index, ']'),
  joined('[', listed(index, 2, 3), ']'),
  joined(
    '[',
    fc.oneof(joined(index, ':'), joined(':', index), joined(fc.nat(2), ':', fc.nat(4)), of('-3:-1', '-1:-2')),
    ']',
  ),
)
const plain = listed(fc.oneof(member, of('[0]', '[-1]')), 0, 2, '')
const side = fc.oneof(
  joined('@', plain),
  of('@', '@.a', '@.b'),
  joined(of('$', '@'), plain, of('', '[*]', '.length()')),
)
const comparison = fc.oneof(
  joined(of('@', '!@'), plain),
  joined(side, of('==', ' != ', '===', ' !== ', '<', ' <= ', '>', '>=', ' contains '), fc.oneof(scalar, side)),
  joined(scalar, of(' == ', ' < ', ' in ', ' nin '), side),
  joined(
    side,
    of(' in ', ' nin ', ' anyof ', ' noneof ', ' subsetof ', ' == '),
    fc.oneof(joined('[', listed(scalar, 0, 3), ']'), side),
  ),
  joined(
    side,
    of(' size 0', ' size 2', ' empty true', ' empty false', ' =~ /x.*/', ' =~ /X/i', '=~/\\d?/', ' =~ /true|2\\.0/'),
  ),
)
const term = fc.oneof(comparison, joined('!(', comparison, ')'), joined('(', comparison, ' || ', comparison, ')'))
const filter = joined('[?(', fc.oneof(term, listed(term, 2, 2, ' && '), listed(term, 2, 3, ' || ')), ')]')
const step = fc.oneof(member, member, elements, elements, several, filter, of('..a', '..b', "..['c']"))
const ending = fc.oneof(
  { weight: 4, arbitrary: of('') },
  {
    weight: 1,
    arbitrary: joined(
      '..',
      fc.oneof(
        of('*', '[0].a', '[?(@.a == 1)].b'),
        elements.filter((text) => text !== '.*'),
        several,
        filter,
      ),
    ),
  },
  { weight: 1, arbitrary: of('.length()', '.keys()', '.first()', '.index(1)', '.sum(1)', '.min()', '.concat("-")') },
)
const path = joined('$', listed(step, 0, 3, ''), ending)

function isAccepted({ path }: Question): boolean {
  try {
    return Boolean(compileJsonPath(path))
  } catch {
    return false
  }
}

test('the results that the unit tests expect are those of Jayway 2.8.0', async () => {
  const answers = await askJayway(CASES.map(([path]) => ({ path, document: DOCUMENT })))
  expect(answers.map(({ outcome, json }, at) => [CASES[at]![0], outcome, json])).toEqual(
    CASES.map(([path, json]) => [path, json === undefined ? 'missing' : 'found', json]),
  )
})

test('generated paths and documents give the results of Jayway 2.8.0', async () => {
  const drawn = fc.sample(fc.record({ path, document: documentOf(3) }), { seed: 20_250_603, numRuns: 30_000 })
  // Sums and minimums of long integers are exact here, and rounded there. Where Jayway throws, nothing is compared.
  const questions = drawn.filter(isAccepted).map(({ path, document }) => ({
    path,
    document: /sum|min/.test(path) ? document.replaceAll('9007199254740993', '7') : document,
  }))
  const compared = (await askJayway(questions))
    .map(({ outcome, json }, at) => ({
      ...questions[at]!,
      theirs: { outcome, json },
      ours: askMillrace(questions[at]!),
    }))
    .filter(({ theirs }) => theirs.outcome !== 'failed')

  const differences = compared.filter(
    ({ theirs, ours }) => theirs.outcome !== ours.outcome || theirs.json !== ours.json,
  )
  expect(differences.slice(0, 5)).toEqual([])
  expect(compared.length).toBeGreaterThan(0.9 * drawn.length)
  expect(compared.filter(({ ours }) => ours.json && ours.json !== '[]').length).toBeGreaterThan(0.25 * drawn.length)
})

test('a number or boolean becomes the correlation key that the Java connector makes of it', async () => {
  const keys =
    '42 -7 true 1.5 1.50 10.0 1e2 1.0E7 10000000.0 12345678.5 0.0001 12345678901234567890 0.1234567890123456789012'
  const documents = keys.split(' ').map((key) => `{"messageName":"m","correlationKey":${key}}`)
  const answers = await askJayway(documents.map((document) => ({ path: '$.correlationKey', document })))
  const sink = await openPlugin(zeebeSink, { 'zeebe.client.gateway.address': `grpc://127.0.0.1:${await freePort()}` })
  expect(documents.map((value) => sink.prepare(sinkRecord({ value })))).toMatchObject(
    answers.map(({ text }) => ({ correlationKey: text })),
  )
})
