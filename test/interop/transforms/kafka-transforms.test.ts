import { Logical, type Schema, isDate, isNumeric } from '../../../src/api/index.ts'
import plugins from '../../../src/transforms/index.ts'
import { sinkRecord } from '../../support/plugin.ts'
import { generatedCases } from '../../support/transforms/cases.ts'
import {
  type Differences,
  type Outcome,
  type StepAnswer,
  type StepCase,
  documentedDifferences,
  runBoth,
  sortOutcomes,
} from '../../support/transforms/oracle.ts'

type StepOutcome = Outcome<StepCase, StepAnswer>

const is = ({ input }: StepOutcome, name: string) => input.name.startsWith(name)
const weRefuse = ({ ours }: StepOutcome, reason: RegExp) => reason.test(ours.error ?? '')
const javaRefuses = ({ java }: StepOutcome, reason: RegExp) => reason.test(java.error ?? '')
const equalAfter = ({ java, ours }: StepOutcome, blur: (key: string, value: unknown) => unknown) =>
  JSON.stringify(java, blur) === JSON.stringify(ours, blur)
const sideOf = ({ input: { name, record } }: StepOutcome) =>
  name.endsWith('$Key')
    ? { value: record.key, schema: record.keySchema }
    : { value: record.value, schema: record.valueSchema }
const castInputs = (outcome: StepOutcome) => {
  const { value, schema } = sideOf(outcome)
  const defaults = [schema, ...(schema?.fields ?? []).map((field) => field.schema)].map((part) => part?.default)
  return [value, ...Object.values(value ?? {}), ...defaults]
}
const isLogical = (name: unknown) => Object.values<unknown>(Logical).includes(name)
const hideLogicalName = (key: string, value: unknown) => {
  const { name, type, optional, default: fallback } = (value ?? {}) as Schema
  return key === 'schema' && isLogical(name) ? { type, optional, default: fallback } : value
}

/** Whether a rename's new name is also that of another rename, or of a field that is not renamed. */
function renameTargetIsShared(outcome: StepOutcome) {
  const targets = (outcome.input.config.renames ?? '').split(',').map((pair) => pair.split(':')[1])
  const fields = sideOf(outcome).schema?.fields ?? []
  return new Set(targets).size < targets.length || fields.some(({ name }) => targets.includes(name))
}

const DIFFERENCES: Differences<StepCase, StepAnswer> = {
  'A number does not fit its new type': (outcome) => weRefuse(outcome, /does not fit in|270,000 years/),
  'Cast to boolean': (outcome) =>
    is(outcome, 'Cast') &&
    outcome.input.config.spec!.includes('boolean') &&
    (weRefuse(outcome, /not a boolean/) ||
      (castInputs(outcome).some((value) => value === 'yes' || (isNumeric(value) && Math.abs(Number(value)) < 1)) &&
        equalAfter(outcome, (key, value) => (value === true ? false : hideLogicalName(key, value))))),
  'Cast to string of a time before 1970': (outcome) =>
    is(outcome, 'Cast') &&
    castInputs(outcome).some((value) => isDate(value) && value.getTime() < 0) &&
    equalAfter(outcome, (key, value) =>
      typeof value === 'string' && /^[\d:.TZ-]{10,}$/.test(value) ? 'time' : hideLogicalName(key, value),
    ),
  'Cast of a whole logical value': (outcome) =>
    is(outcome, 'Cast') && isLogical(sideOf(outcome).schema?.name) && equalAfter(outcome, hideLogicalName),
  'Cast of a schemaless time': (outcome) => javaRefuses(outcome, /Cast transformation was passed a value/),
  'Spaces around a number in text': (outcome) => javaRefuses(outcome, /Value \(( +\d+ *|\d+ +)\) was out of range/),
  'Flatten meets a map with a schema, or a schemaless time': (outcome) =>
    javaRefuses(outcome, /Flatten transformation (does not support MAP|was passed a value)/),
  'Two schemaless fields get one name': (outcome) =>
    !sideOf(outcome).schema && weRefuse(outcome, /Two fields would be/),
  'A rename that does not apply shares its new name': (outcome) =>
    is(outcome, 'ReplaceField') && !outcome.ours.error && renameTargetIsShared(outcome),
  '`whitelist` and `blacklist`': ({ input }) => 'blacklist' in input.config,
  'A V1 name to mask or exclude is really a path': (outcome) => weRefuse(outcome, /field.syntax.version=V2/),
  'MaskField or HeaderFrom meets null': (outcome) =>
    (is(outcome, 'MaskField') || is(outcome, 'HeaderFrom')) && javaRefuses(outcome, /found: null/),
  'MaskField meets bytes': (outcome) => javaRefuses(outcome, /Cannot mask value of type: class \[B/),
  'HeaderFrom names a field that the schema lacks': (outcome) =>
    is(outcome, 'HeaderFrom') && javaRefuses(outcome, /NullPointerException.*Schema.field/),
  'InsertField has nothing for a required field': (outcome) => weRefuse(outcome, /is required, but the record/),
  'InsertHeader would respell its value': ({ input, ours }) =>
    input.config['value.literal'] === '007' && ours.record?.headers.at(-1)?.value === '007',
  'Text does not fit its date pattern': (outcome) => weRefuse(outcome, /not a time in the format/),
}

const example = (name: string, config: Record<string, string>, value: StepCase['record']['value']) => ({
  name: `${name}$Value`,
  config,
  record: sinkRecord({ value }),
})

// What the generators reach seldom or never.
const EXAMPLES = [
  example('Cast', { spec: 'boolean' }, 'yes'),
  example('Cast', { spec: 'int32' }, ' 12 '),
  example('Cast', { spec: 'at:int64' }, { at: new Date(5) }),
  example('Flatten', {}, { 'a.b': 1, a: { b: 2 } }),
  example('Flatten', {}, { at: new Date(5) }),
  example('ReplaceField', { blacklist: 'a' }, { a: 1 }),
  example('MaskField', { fields: 'card.number' }, { card: { number: '4111' } }),
  ...['`a.b`.c', '`a\\`.b`.c', 'a`b.c', '`a`b`.c', '`a.b', 'a..c'].map((field) =>
    example(
      'ExtractField',
      { field, 'field.syntax.version': 'V2' },
      { 'a.b': { c: 1 }, 'a`.b': { c: 2 }, 'a`b': { c: 3 }, a: { '': { c: 4 } } },
    ),
  ),
]

let sorted: ReturnType<typeof sortOutcomes<StepCase, StepAnswer>>

beforeAll(async () => {
  sorted = sortOutcomes(await runBoth([...generatedCases(1500), ...EXAMPLES]), DIFFERENCES)
}, 240_000)

test('every result is that of connect-transforms, or differs in a known way', () => {
  expect(sorted.unexplained.slice(0, 3)).toEqual([])
})

test('the known differences all occur, and are the ones in the manual', () => {
  expect(sorted.seen).toEqual(Object.keys(DIFFERENCES).toSorted())
  expect(sorted.seen).toEqual(documentedDifferences('Transforms that differ from Java'))
})

test.each(plugins.map(({ name }) => name).filter((name) => name.startsWith('org.apache')))(
  '%s agrees on many records that Java accepts',
  (name) => {
    expect(sorted.agreed.filter(({ input }) => name.endsWith(`.${input.name}`)).length).toBeGreaterThan(50)
  },
)
