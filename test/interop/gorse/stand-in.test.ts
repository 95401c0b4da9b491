import { GorseApi } from '../../support/gorse/api.ts'
import { startGorse } from '../../support/gorse/gorse.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'

const row = (UserId: string, ItemId: string, Value: number, Timestamp?: string, Comment?: string) => ({
  FeedbackType: 'click',
  UserId,
  ItemId,
  Value,
  Timestamp,
  Comment,
})
const badLabels = [true, { a: { b: false } }, ['a', 1], [null], [{}], [[]]]

const CALLS: [method: string, path: string, body?: unknown][] = [
  ['GET', 'health/ready'],
  [
    'POST',
    'users',
    [{ UserId: 'a', Labels: { n: [1, 2], s: ['x'], e: [], z: null }, Comment: 'first' }, { UserId: 'a' }],
  ],
  ['POST', 'users', [{ UserId: 'b', Labels: 'text', Comment: 'old' }, { UserId: 'a/b' }, { UserId: 'é ?' }]],
  ['POST', 'users', [{ UserId: 'b' }]],
  ...badLabels.map(
    (Labels) => ['POST', 'users', [{ UserId: 'c' }, { UserId: 'd', Labels }]] as [string, string, unknown],
  ),
  ['POST', 'users', [{ UserId: 7 }]],
  ['POST', 'items', [{ ItemId: 'x', Categories: ['k'], Timestamp: '2024-01-02T03:04:05.120Z', Labels: 1.5 }]],
  ['POST', 'items', [{ ItemId: 'y', IsHidden: true }, { ItemId: 'y' }]],
  ['POST', 'items', [{ ItemId: 'z', Timestamp: '1704164645.5' }]],
  ['POST', 'items', [{ ItemId: 'z', Categories: [1] }]],
  ['POST', 'feedback', [row('a', 'x', 1, '2024-01-02T00:00:00Z', 'one'), row('a', 'x', 5), row('b', 'y', 1)]],
  ['POST', 'feedback', [row('a', 'x', 2, '2024-01-02T00:00:00.5Z'), row('new', 'unknown', 1)]],
  ['POST', 'feedback', [{ ...row('a', 'x', 0, '2024-01-01T00:00:00.123456789Z'), Labels: { ignored: true } }]],
  ['POST', 'feedback', [row('a', 'y', 1), { ...row('b', 'x', 1), Value: '1' }]],
  ['PUT', 'feedback', [row('b', 'y', 4, '2024-03-01T00:00:00Z'), row('b', 'y', 9), row('b', 'x', 1), row('a', 'y', 1)]],
  ['PATCH', 'item/x', { IsHidden: true }],
  ['PATCH', 'item/absent', { IsHidden: true }],
  ['DELETE', 'feedback/click/b/x'],
  ['DELETE', 'feedback/click/b/x'],
  ['DELETE', 'user/a%2Fb'],
  ['DELETE', `user/${encodeURIComponent('é ?')}`],
  ['DELETE', 'user/absent'],
  ['DELETE', 'item/y'],
  ['DELETE', 'user/a'],
  ['POST', 'api/feedback', []],
]

async function transcript(api: GorseApi): Promise<unknown[]> {
  const steps: unknown[] = [await new GorseApi(api.url, 'wrong').call('POST', 'users', [{ UserId: 'a' }])]
  for (const [method, path, body] of CALLS) {
    const { status, text } = await api.call(method, path, body)
    const affected: unknown = status === 200 && JSON.parse(text).RowAffected
    steps.push({ method, path, body, status, affected, held: await api.holdings() })
  }
  return steps
}

test.each([true, false])('the stand-in answers and stores as Gorse does, with auto-insert %p', async (autoInsert) => {
  const [real, standIn] = await Promise.all([startGorse({ autoInsert }), startGorseStandIn({ autoInsert })])
  expect(await transcript(standIn.api)).toEqual(await transcript(real.api))
})
