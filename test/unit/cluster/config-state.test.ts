import { decodeEvent, encodeEvent } from '../../../src/cluster/config-records.ts'
import { ConfigState } from '../../../src/cluster/config-state.ts'

function replay(...records) {
  const state = new ConfigState()
  records.forEach(([key, value], offset) => {
    const event = decodeEvent({ key, value })
    if (event) state.apply(event, offset)
  })
  return state
}

const connector = (properties = {}) => ['connector-a-1', { properties: { 'connector.class': 'X', ...properties } }]

test('a compacted log with task records before their connector gives the connector', () => {
  const state = replay(
    ['task-a-1-0', { properties: {} }],
    ['commit-a-1', { tasks: 1 }],
    ['session-key', { key: 'k' }],
    ['target-state-a-1', { state: 'PAUSED' }],
    connector({ 'tasks.max': ' 2 ' }),
  )
  expect([...state.connectors.values()]).toMatchObject([{ name: 'a-1', target: 'PAUSED', tasks: 2, revision: 4 }])
})

test('state.v2 wins, and a stopped connector has no tasks', () => {
  const state = replay(connector(), ['target-state-a-1', { state: 'PAUSED', 'state.v2': 'STOPPED' }])
  expect(state.connectors.get('a-1')).toMatchObject({ target: 'STOPPED', tasks: 0, revision: 0 })
})

test('a connector made anew does not inherit the target of a deleted one', () => {
  const state = replay(connector(), ['target-state-a-1', { state: 'PAUSED' }], ['connector-a-1', null], connector())
  expect(state.connectors.get('a-1')!.target).toBe('STARTED')
})

test('only a change to the set of tasks calls for a rebalance', () => {
  expect(replay(connector(), connector({ topics: 't' }), ['target-state-a-1', { state: 'PAUSED' }]).layoutOffset).toBe(
    0,
  )
  expect(replay(connector(), connector({ 'tasks.max': '2' })).layoutOffset).toBe(1)
})

test("changes are written in Java's format, with an empty task set", () => {
  expect(encodeEvent({ type: 'config', name: 'a', config: { name: 'a' } })).toEqual([
    { key: 'connector-a', value: { properties: { name: 'a' } } },
    { key: 'commit-a', value: { tasks: 0 } },
  ])
  expect(encodeEvent({ type: 'target', name: 'a', target: 'STOPPED' })).toEqual([
    { key: 'commit-a', value: { tasks: 0 } },
    { key: 'target-state-a', value: { state: 'PAUSED', 'state.v2': 'STOPPED' } },
  ])
})
