import fc from 'fast-check'
import { samples } from '../../support/connect-data/generators.ts'
import { sinkRecord } from '../../support/plugin.ts'
import { changeEvent, struct } from '../../support/transforms/change-events.ts'
import {
  type Differences,
  type StepAnswer,
  type StepCase,
  documentedDifferences,
  runBoth,
  sortOutcomes,
} from '../../support/transforms/oracle.ts'

const one = fc.constantFrom
const rows = fc.record({ id: fc.nat(), region: one('north', '', null), status: one('paid', null) })
const transactions = one(null, { id: 't-1', total_order: 3 })
const records = fc
  .tuple(rows, rows, transactions)
  .chain(([old, next, transaction]) =>
    one(
      changeEvent('c', null, next, transaction),
      changeEvent('r', null, next),
      changeEvent('u', old, next, transaction),
      changeEvent('d', old, null, transaction),
      changeEvent('d', null, null),
      changeEvent('t', null, null),
      { ...changeEvent('c', null, next), valueSchema: undefined },
      sinkRecord({ key: 'k', headers: [{ key: 'trace', value: 'x' }] }),
      sinkRecord({ value: { ts_ms: 1 }, valueSchema: struct({ ts_ms: { type: 'int64' } }, { name: 'Heartbeat' }) }),
    ),
  )
const metadata = one('op', 'op:kind,table', 'ts_ms, source.ts_ms', 'id,transaction.total_order:n', 'snapshot,absent')

function casesWith(deleteKeys: Record<string, fc.Arbitrary<string>>, requiredKeys: string[]) {
  const keys = {
    ...deleteKeys,
    'add.fields': metadata,
    'add.headers': metadata,
    'add.fields.prefix': one('', 'cdc_'),
    'add.headers.prefix': one('', 'cdc-'),
    'route.by.field': one('region'),
  }
  const config = fc.record<Record<string, string>>(keys, { requiredKeys })
  return samples(fc.record({ name: one('ExtractNewRecordState'), config, record: records }), 2000)
}

const envelopeOf = ({ record }: StepCase) => (record.value ?? {}) as { op?: string; before?: unknown }

const DIFFERENCES: Differences<StepCase, StepAnswer> = {
  'A change event without a schema': ({ input }) => !input.record.valueSchema && envelopeOf(input).op === 'c',
  'A delete without the old row': ({ input, java, ours }) =>
    envelopeOf(input).op === 'd' && !envelopeOf(input).before && !java.record && ours.record?.value.value === null,
  'A tombstone made from a delete': ({ java, ours }) =>
    JSON.stringify({ ...java.record, value: { ...java.record?.value, schema: null } }) ===
      JSON.stringify(ours.record) && ours.record?.value.value === null,
}

test.each([
  {
    version: '3.3.1.Final',
    cases: casesWith(
      {
        'delete.tombstone.handling.mode': one(
          'drop',
          'tombstone',
          'rewrite',
          'rewrite-with-tombstone',
          'delete-to-tombstone',
        ),
        'replace.null.with.default': one('true', 'false'),
      },
      [],
    ),
  },
  {
    version: '2.7.4.Final',
    cases: casesWith(
      { 'delete.handling.mode': one('drop', 'rewrite', 'none'), 'drop.tombstones': one('true', 'false') },
      ['drop.tombstones'],
    ),
  },
])(
  'ExtractNewRecordState does as in Debezium $version, but for the differences in the manual',
  async ({ version, cases }) => {
    const outcomes = await runBoth(cases, `io.debezium:debezium-core:${version}`)
    const { agreed, seen, unexplained } = sortOutcomes(outcomes, DIFFERENCES)
    expect(unexplained.slice(0, 2)).toEqual([])
    expect(seen).toEqual(documentedDifferences('Unwrapping that differs from Debezium'))
    expect(agreed.length).toBeGreaterThan(1200)
  },
  240_000,
)
