import fc from 'fast-check'
import { JSONPath } from 'jsonpath-plus'
import { Decimal, RecordError, type Value, errorKind, parseJson, stringifyJson } from '../../../src/api/index.ts'
import { compileJsonPath } from '../../../src/connectors/zeebe/json-path/index.ts'
import { compareNumbers } from '../../../src/connectors/zeebe/json-path/numbers.ts'
import { CASES, DOCUMENT } from '../../support/zeebe/json-path-cases.ts'

function read(path: string, json: string): string | undefined {
  const found = compileJsonPath(path)(parseJson(json))
  return found === undefined ? undefined : stringifyJson(found)
}

describe('reading', () => {
  test.each(CASES)('%s gives %s', (path, json) => {
    expect(read(path, DOCUMENT)).toBe(json)
  })

  test('no path changes the document', () => {
    const document = parseJson(DOCUMENT)
    for (const [path] of CASES) compileJsonPath(path)(document)
    expect(stringifyJson(document)).toBe(stringifyJson(parseJson(DOCUMENT)))
  })

  test.each([
    ['$.l.max()', '{"l":[-2,-1]}', '-1.0'],
    ['$.l.last()', '{"l":[7]}', '7'],
    ['$.*.first()', '{"a":[],"b":[7]}', '[7]'],
    ['$.l.sum()', '{"l":[]}', undefined],
    ['$[?(@.o empty true)].n', '{"o":{},"n":1}', '[1]'],
    ['$[?(@.a&&@.b)].a', '{"a":1,"b":2}', '[1]'],
    [' $.concat( $.a , "-" )\r\n', '{"a":1}', '"1-"'],
  ])('%j, which Jayway gets wrong or fails on, reads %s as %s', (path, json, expected) => {
    expect(read(path, json)).toBe(expected)
  })

  test('promise 6: sums and extremes of long integers keep their digits', () => {
    const json = '[9007199254740993,9007199254740992,2]'
    expect([read('$.sum()', json), read('$.max()', json)]).toEqual(['18014398509481987', '9007199254740993'])
  })

  test('a compiled path gives the same result each time', () => {
    const path = compileJsonPath('$.sum($.items[*].p, $.items[?(@.p > $.least)].p)')
    const results = [1, 5, 1].map((least) => String(path({ least, items: [{ p: 2 }, { p: 6 }] }) as Decimal))
    expect(results).toEqual(['16.0', '14.0', '16.0'])
  })

  test('bytes, times and decimals have no members', () => {
    const leaves = [Buffer.from('ab'), new Date(0), new Decimal('1.0'), 2n ** 70n]
    expect(compileJsonPath('$..*')(leaves)).toEqual(leaves)
    for (const path of ['$[*][*]', '$[*][0,1]', '$[*][0:]', '$[*].length'])
      expect(compileJsonPath(path)(leaves)).toEqual([])
  })

  test('any member name can be written in brackets', () => {
    const property = fc.property(fc.string({ unit: 'binary' }), (name) => {
      const quoted = `'${name.replace(/['\\]/g, '\\$&')}'`
      const document = [{ [name]: 1 }]
      expect(compileJsonPath(`$[0][${quoted}]`)(document)).toBe(1)
      expect(compileJsonPath(`$..[?(@[${quoted}] == 1)].*`)(document)).toEqual([1])
    })
    fc.assert(property, { seed: 1 })
  })

  test('numbers are ordered by all their digits, however they are spelt', () => {
    const offset = fc.bigInt(-3n, 3n)
    const property = fc.property(fc.bigInt(-(10n ** 30n), 10n ** 30n), offset, fc.nat(5), (a, by, zeros) => {
      const b = new Decimal(`${(a + by) * 10n ** BigInt(zeros)}.0e-${zeros}`)
      return Math.sign(compareNumbers(b, a)) === Math.sign(Number(by))
    })
    expect(fc.check(property, { seed: 1, numRuns: 2000 }).counterexample).toBeNull()
    expect(compareNumbers(new Decimal('1e999999999'), new Decimal('2e999999998'))).toBeGreaterThan(0)
  })

  test('says whether it gives one value or an array of matches', () => {
    const paths = ['$', '$.a[-1]', "$['a','b']", '$..a.length()', '$.*', '$..a', '$[0,1]', "$['a','b'].c", '$[?(@.a)]']
    expect(paths.filter((path) => compileJsonPath(path).definite)).toEqual(paths.slice(0, 4))
  })
})

describe('refusals', () => {
  test.each([
    [' ', 'empty'],
    ['$.', 'Expected a name, * or [ (at the end)'],
    ['$a', 'Expected . or [ (at "a")'],
    ['$.a]', 'Expected . or ['],
    ['$.l[0]x', 'Expected . or ['],
    ['$.my key', "as in $['my name']"],
    ['$[a]', 'Expected a quoted name'],
    ["$['a", 'a quote at each end'],
    ["$['\\u12']", 'four hexadecimal digits'],
    ['$.l[0', 'Expected ]'],
    ['$.l[0:4:2]', 'cannot have a step'],
    ['$.l[1:-1]', 'from the same end'],
    ['$.l[:]', 'needs a bound'],
    ['$..*.id', 'cannot go on after ..*'],
    ['$..[0][1]', 'cannot go on after ..*'],
    ['$..a.first()', 'cannot follow a deep scan'],
    ['$.l.median()', 'median is not one of length'],
    ['$.l.constructor()', 'constructor is not one of'],
    ['$.l.first().id', 'must end its path'],
    ['$.length($.l)', 'takes no arguments'],
    ['$.l.index()', 'takes one argument'],
    ["$.concat($.a,'-')", 'double quotes'],
    ['$.concat($.a,",",$.b)', '\\u002c'],
    ['$[?(@.a = 1)]', 'The operator = is not one of =='],
    ["$[?(@.a all ['x'])]", 'The operator all'],
    ["$[?(@.a in 'x')]", 'needs a list'],
    ['$[?(@.a == x)]', 'Expected a path, a number'],
    ['$[?(!@.a == 1)]', 'put it in brackets'],
    ['$[?(@.l[?(@.a == 1)])]', 'empty false'],
    ['$.l[?($.flag)]', 'Only a plain path from @'],
    ['$[?(@.a =~ /(/)]', /regex|group|pattern/i],
    ['$[(@.length-1)]', 'Expected a quoted name'],
    ['$[?(Math.max(1, 2) == 2)]', 'Expected a path'],
    ['$[?(@.a.toString("x"))]', 'toString is not one of'],
  ])('%s', (path, message) => {
    expect(() => compileJsonPath(path)).toThrow(message)
  })

  test('a path that is too long or too deep', () => {
    expect(() => compileJsonPath('$' + '.a'.repeat(5000))).toThrow('longer than 10000')
    for (const opening of ['(', '!', '@[?(', '[', '$.sum(']) {
      expect(() => compileJsonPath(`$[?(${opening.repeat(1000)}`)).toThrow('deeper than 50')
    }
  })

  test('any text is either refused with a message or can be read', () => {
    const pieces = CASES.flatMap(([path]) => path.split(/(?=[.[\]() ,])/))
    const document = parseJson(DOCUMENT)
    const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), (parts) => {
      try {
        compileJsonPath(parts.join(''))(document)
        return true
      } catch (error) {
        return errorKind(error) === 'record' || /\(at .*\)$|is empty$/s.test((error as Error).message)
      }
    })
    expect(fc.check(property, { seed: 1, numRuns: 5000 }).counterexample).toBeNull()
  })
})

describe('limits', () => {
  const nested = (depth: number, core: Value): Value => (depth === 0 ? core : [nested(depth - 1, core)])
  const numbers = Array.from({ length: 5000 }, (_, at) => at)

  test('a deep scan reads a document that is both deep and wide', () => {
    const items = Array.from({ length: 50_000 }, () => ({ id: 1 }))
    expect(compileJsonPath('$..id')(nested(990, items))).toHaveLength(items.length)
  })

  test.each([
    [`$${"['a','a','a','a']".repeat(20)}.b`, parseJson(`${'{"a":'.repeat(20)}1${'}'.repeat(20)}`)],
    ['$..a..a..a..a', parseJson(`${'{"a":'.repeat(200)}1${'}'.repeat(200)}`)],
    ['$[?(@ in $)]', numbers],
    ['$[*].sum($)', numbers],
    ['$.l[*].concat($.text)', { l: numbers, text: 'x'.repeat(100_000) }],
  ])('work that multiplies refuses the record (%#)', (path, document) => {
    expect(() => compileJsonPath(path)(document)).toThrow(new RecordError('The path visits more than 2000000 values'))
  })

  test('a regex that backtracks without end is stopped', () => {
    expect(() => compileJsonPath('$[?(@ =~ /(a+)+b/)]')(['a'.repeat(60)])).toThrow('takes too long')
  })

  test("jsonpath-plus is given none of a path's text, and its cache stays small", () => {
    for (let at = 0; at < 2500; at++) expect(compileJsonPath(`$['x'][${at}:][?(@.x)]`)({ x: [] })).toEqual([])
    const expressions = Object.keys(JSONPath.cache)
    expect(expressions.length).toBeGreaterThan(0)
    expect(expressions.length).toBeLessThanOrEqual(1000)
    expect(expressions.join('')).toMatch(/^[$.*[\]\d:,-]+$/)
  })
})
