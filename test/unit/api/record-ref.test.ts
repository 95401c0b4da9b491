import { compileRecordRef } from '../../../src/api/index.ts'
import { sinkRecord } from '../../support/plugin.ts'

const record = sinkRecord({
  topic: 'routed',
  key: Buffer.from('{"user":{"id":12345678901234567890}}'),
  headers: [
    { key: 'kind', value: 'view' },
    { key: 'kind', value: 'click' },
    { key: 'ce_tenantcode', value: 'north' },
  ],
  timestamp: 1000,
  origin: { topic: 'read', partition: 3, offset: 9 },
})

test.each([
  ['const:a: b', 'a: b'],
  [' Header : kind ', 'click'],
  ['header:ce_tenantCode', 'north'],
  ['header:absent', undefined],
  ['record:key', '{"user":{"id":12345678901234567890}}'],
  ['record:key.user.id', 12345678901234567890n],
  ['record:key.constructor', undefined],
  ['record:topic', 'routed'],
  ['record:partition', 3],
  ['record:offset', 9],
  ['record:timestamp', new Date(1000)],
])('%s', (text, value) => {
  expect(compileRecordRef(text)!(record)).toEqual(value)
})

test('other text is left to be a path, and a wrong part is refused', () => {
  expect(compileRecordRef('record.key')).toBeUndefined()
  expect(() => compileRecordRef('record:value')).toThrow('must be followed by one of')
  expect(() => compileRecordRef('header:')).toThrow('needs the name')
})
