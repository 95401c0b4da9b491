import { openChain } from '../../../src/runtime/chain.ts'
import { silentLog, sinkRecord } from '../../support/plugin.ts'

const configured = (run) => ({ plugin: { name: 'Own', open: () => run }, settings: {} })

test.each([
  ['transform', configured(async (record) => record)],
  ['predicate', { ...configured(() => null), predicate: configured(async () => false) }],
])('an asynchronous %s fails the task, so that no record is emptied or dropped', async (_, step) => {
  const chain = await openChain([{ ...step, alias: 'own', negate: false }], { connector: 'a', log: silentLog })
  expect(() => chain(sinkRecord({ value: 1 }))).toThrow('Neither may be asynchronous')
})
