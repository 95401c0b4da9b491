import { Capacity } from '../../../src/connectors/zeebe/source/capacity.ts'

/** How many jobs a task that polls whenever it may ends up holding, after it has finished so many. */
function heldAfter(finished: number, msLater: number) {
  let now = 0
  const capacity = new Capacity(10, 2000, () => now)
  for (let count = 0; count < finished; count++) {
    capacity.hold()
    capacity.finish()
  }
  now += msLater
  let polls = 0
  while (capacity.allowsAnother(polls)) polls++
  return polls * 10
}

test.each([
  [0, 0, 10],
  [20, 0, 30],
  [20, 600, 30],
  [20, 1100, 10],
  [5000, 0, 80],
])('promise 8: %d jobs finished %d ms ago make room for %d', (finished, msLater, held) => {
  expect(heldAfter(finished, msLater)).toBe(held)
})
