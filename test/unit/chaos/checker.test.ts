import { damageOf, disturbanceIn, stepsBack } from '../../chaos/checker.ts'

const item = (n, at = n * 100) => ({ n, key: n % 2 ? 'odd' : 'even', content: `item ${n}`, at })
const sent = [0, 1, 2, 3, 4, 5].map((n) => item(n))
const arriving = (...numbers) => numbers.map((n, index) => item(n, index * 100 + 10))
const none = { lost: 0, invented: 0, changed: 0, outOfOrder: 0 }

test.each([
  ['all in order', arriving(0, 1, 2, 3, 4, 5), {}],
  ['keys that overtake each other', arriving(1, 3, 5, 0, 2, 4), {}],
  ['a replay', arriving(0, 1, 2, 3, 0, 1, 2, 3, 4, 5), {}],
  ['nothing', [], { lost: 6 }],
  ['a hole', arriving(0, 1, 3, 4, 5), { lost: 1 }],
  ['a stranger', arriving(0, 1, 2, 3, 4, 5, 6, NaN), { invented: 2 }],
  ['other content', [...arriving(0, 1, 2, 3, 4), { ...item(5), content: 'item 6' }], { changed: 1 }],
  ['another key', [...arriving(0, 1, 2, 3, 4), { ...item(5), key: 'other' }], { changed: 1 }],
  ['a swap within a key', arriving(2, 0, 1, 3, 4, 5), { outOfOrder: 1 }],
  ['a stale write at the end', arriving(0, 1, 2, 3, 4, 5, 3), { outOfOrder: 1 }],
])('the damage of %s', (_, arrived, damage) => {
  expect(damageOf({ sent, arrived })).toEqual({ ...none, ...damage })
})

test.each([
  ['the last of each key', arriving(4, 5), {}],
  ['a replay that is folded differently', arriving(4, 5, 2, 4), {}],
  ['a key that stops short', arriving(4, 1), { lost: 2 }],
  ['a key that ends on an old item', arriving(4, 5, 3), { outOfOrder: 1 }],
])('where items replace each other, the damage of %s', (_, arrived, damage) => {
  expect(damageOf({ sent, arrived, replaces: true })).toEqual({ ...none, ...damage })
})

test('items without a key may come in any order', () => {
  const loose = sent.map((each) => ({ ...each, key: undefined }))
  expect(damageOf({ sent: loose, arrived: loose.toReversed() })).toEqual(none)
})

test('a repeat counts in the period of its arrival, and a wait in the period of its sending', () => {
  const arrived = [item(0, 10), item(1, 110), item(1, 900), item(2, 950), item(3, 960), item(4, 970), item(5, 980)]
  expect(disturbanceIn({ sent, arrived }, { from: 0, to: 250 })).toEqual({ repeated: 0, reachMs: 0, gapMs: 50 })
  expect(disturbanceIn({ sent, arrived }, { from: 250, to: 1000 })).toEqual({ repeated: 1, reachMs: 140, gapMs: 660 })
})

test('a key that goes back for a moment is seen, though it ends well', () => {
  const arrived = arriving(2, 0, 1, 4)
  expect([
    stepsBack({ sent, arrived }, { from: 0, to: 1000 }),
    stepsBack({ sent, arrived }, { from: 200, to: 1000 }),
  ]).toEqual([1, 0])
})
