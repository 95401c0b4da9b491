import fc from 'fast-check'
import * as api from '../../../src/api/index.ts'
import { parseJaas } from '../../../src/config/clients/jaas.ts'
import { compileJsonPath } from '../../../src/connectors/zeebe/json-path/index.ts'
import { envelopeReader } from '../../../src/formats/json/envelope-reader.ts'
import { readJson } from '../../../src/formats/json/read-json.ts'
import { decodeAhead } from '../../../src/runtime/sink/done-ranges.ts'
import { Ledger } from '../../../src/runtime/sink/ledger.ts'
import { fuzz, mutatedText, unlessRefused } from './mutate.ts'

const documents = [
  '{"id":9007199254740993,"price":12.50,"tiny":1e-400,"list":[1.0,-0.5,true,null],"__proto__":{"n":2E+3}}',
  '["a\\"1.0,","\\\\",1.0,"\\u00e9",{"constructor":0.12345678901234567890}]',
  '123456789012345678901234567890',
]
/** Zero has one sign, and a number beyond a double is null, as JSON.stringify has them. */
const rounded = (text: string) => JSON.stringify(JSON.parse(text))

test('exact JSON takes what JSON.parse takes, reads the same, and writes what it reads', () =>
  fuzz(mutatedText(documents), (text) => {
    const value = unlessRefused(['RecordError'], () => api.parseJson(text))
    const native = unlessRefused(['SyntaxError'], () => rounded(text))
    if (/[\d.eE+-]{1001}/.test(text)) return
    const written = value === undefined ? undefined : api.stringifyJson(value)
    expect(written && rounded(written)).toBe(native)
    expect(written && api.stringifyJson(api.parseJson(written))).toBe(written)
  }))

test('a header is written as it was read', () =>
  fuzz(mutatedText([...documents, '[1,2,300]', '{"a":"b"}', '2025-06-03', '12:30:00.000Z', '-7.5']), (text) => {
    const { value, schema } = api.inferValue(text)
    expect(api.headerText(value, schema)).toBe(text)
  }))

const readEnvelope = envelopeReader({ parse: readJson, useDefaults: true, cacheSize: 10, setting: 'schemas.enable' })
const envelopes = [
  '{"schema":{"type":"struct","fields":[{"field":"a","type":"array","items":{"type":"int8","default":3}}]},"payload":{"a":[1,null]}}',
  '{"schema":{"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}},"payload":1.5e3}',
  '{"schema":{"type":"map","keys":{"type":"int64"},"values":{"type":"float"}},"payload":[[1,2.5]]}',
]
test('JSON with a schema is read or refused', () =>
  fuzz(mutatedText(envelopes), (text) => {
    const read = unlessRefused(['RecordError'], () => readEnvelope(Buffer.from(text)))
    expect(() => JSON.parse(api.stringifyJson(read?.value ?? null))).not.toThrow()
  }))

const shop = api.parseJson(
  '{"a":[{"n":1,"s":"x","l":[1,2]},{"n":2.50,"s":"yy","l":[]},{"n":9007199254740993,"s":null}],"b":{"c":"d","__proto__":1}}',
)
const paths = [
  "$.a[0,1]['n','s']",
  '$..a[-2:].l[*]',
  "$.a[?(@.n >= 1.5 && (@.s == 'yy' || !@.l))].n",
  "$.a[?(@.s =~ /y+/i || @.n in [1,'x'] || @.l subsetof $.a[0].l || @.l size 2 || @.l empty true)]",
  '$.concat($.b.c, "-", $.a.length())',
  '$..n.sum()',
  '$.a.index(1).keys()',
  '$.a[?(@ == {"n":1} || @.s contains $.b.c)].l.append(3)',
]
test('a JSONPath is refused, or gives a value or a record error', () =>
  fuzz(mutatedText(paths), (text) => {
    const path = unlessRefused(['Error', 'ConfigError'], () => compileJsonPath(text))
    const found = unlessRefused(['RecordError', 'ConfigError'], () => path?.(shop))
    expect(() => JSON.parse(api.stringifyJson(found ?? null))).not.toThrow()
  }))

test('a field path finds only own members', () =>
  fuzz(mutatedText(['b.c', '`b`.__proto__', 'a.`x.y\\`.z`.n']), (text) => {
    const path = unlessRefused(['Error'], () => api.parseFieldPath(text, 'V2'))
    const found = path && api.valueAtPath(shop, path)
    expect(typeof found).not.toBe('function')
    expect(found).not.toBe(Object.prototype)
  }))

const NOON = Date.UTC(2024, 1, 29, 12, 30, 45, 678)
const datePatterns = ["yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "EEE, d MMM yy h:mm a z 'o''clock'", 'YYYY-ww-u G D F W k K Z']
const times = datePatterns.map((pattern) => api.compileDatePattern(pattern).format(NOON))
test('a date pattern is refused, or reads text as a real time or a record error', () =>
  fuzz(
    fc.tuple(fc.oneof(mutatedText(datePatterns), fc.constantFrom(...datePatterns)), mutatedText(times)),
    ([text, time]) => {
      const pattern = unlessRefused(['Error'], () => api.compileDatePattern(text))
      if (!pattern) return
      for (const input of [time, pattern.format(NOON)]) {
        const ms = unlessRefused(['RecordError', 'ConfigError'], () => pattern.parse(input))
        expect(new Date(ms ?? 0).getTime()).not.toBeNaN()
      }
    },
  ))

const regexes = [
  '(?i)^(?<env>prod|dev)\\.(\\w+?)-[a-z&&[^x]]{1,3}$',
  '(?x) \\Qa.b\\E \\p{Alpha}* # note',
  '(?<=a)(?!b)(?s:.)\\x41\\u0042\\0103\\cA\\b[\\d\\-\\]\\P{L}]+\\z',
  '(a|b)*(?:c?){2,}\\h\\v\\x{1F600}',
]
test("a Java regex is refused in our words, never in V8's, or it runs", () =>
  fuzz(fc.tuple(mutatedText(regexes), mutatedText(['$0-x\\$', '$1${env}'])), ([pattern, replacement]) => {
    const run = () => {
      const regex = api.compileJavaRegex(pattern)
      regex.matches('prod.orders-ab')
      regex.replaceFirst('prod.orders-ab', replacement)
    }
    expect(() => unlessRefused(['Error', 'ConfigError'], run)).not.toThrow()
  }))

const logins = [
  'a.PlainLoginModule required username="ann" password="s3cr3t\\"\\101";',
  "/* c */ Module REQUIRED // d\n token='s3cr3t' serviceName=kafka",
]
test('promise 7: a JAAS line is read, or refused without being quoted', () =>
  fuzz(mutatedText(logins), async (text) => {
    const outcome = await Promise.resolve(text)
      .then(parseJaas)
      .then(() => 'read', String)
    expect(outcome).toMatch(/^read$|^Error: /)
    expect(outcome).not.toContain('s3cr3t')
  }))

test('promise 2: damaged commit metadata never moves the offset, and is passed on in a form that reads the same', () =>
  fuzz(mutatedText(['millrace:100:1,2,3,4', 'millrace:100:5,1000000;0/9/1,2;2/3/0,1']), (metadata) => {
    const start = { topic: 't', partition: 0, offset: 100, metadata }
    const commit = new Ledger(start).commit()
    expect(commit.offset).toBe(100)
    expect(new Ledger(commit).commit()).toEqual(commit)
  }))

test('commit metadata with a number too long to be exact, or with billions of stored entries, is ignored', () => {
  expect(decodeAhead(1, `millrace:1:${'2'.repeat(60)},2`).ranges).toEqual([])
  expect(decodeAhead(1, `millrace:1:${';0/9000000/0,9000000'.repeat(200)}`).partial).toEqual([])
})
