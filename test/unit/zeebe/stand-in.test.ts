import { randomUUID } from 'node:crypto'
import { eventually } from '../../support/wait.ts'
import { type ZeebeTarget, openZeebeTarget } from '../../support/zeebe/target.ts'

// What the other tests assume of a gateway, tried with Camunda's own client. MILLRACE_TEST_ZEEBE holds a real one to it.

let zeebe: ZeebeTarget
beforeAll(async () => {
  zeebe = await openZeebeTarget()
})
afterAll(() => zeebe.close())

const codeOf = (call: Promise<unknown>) => call.then(() => 0).catch((error) => error.code)
const [NOT_FOUND, FAILED_PRECONDITION] = [5, 9]

async function task(retries?: number) {
  const type = randomUUID()
  const bpmnProcessId = await zeebe.deployTask(type, { colour: 'a < b & "c"' }, retries)
  const activate = (more = {}) =>
    zeebe.client.activateJobs({
      type,
      worker: 'w',
      timeout: 60_000,
      maxJobsToActivate: 1,
      requestTimeout: 20_000,
      ...more,
    })
  const start = (variables = {}) => zeebe.client.createProcessInstance({ bpmnProcessId, variables })
  return { bpmnProcessId, activate, start }
}

test('a long poll gets a job made later, with its headers and the variables asked for', async () => {
  const { bpmnProcessId, activate } = await task()
  const poll = activate({ fetchVariable: ['a'] })
  const ended = zeebe.run(bpmnProcessId, { a: 1, b: 2 })
  const [job] = await poll
  expect(job).toMatchObject({ bpmnProcessId, retries: 3, customHeaders: { colour: 'a < b & "c"' }, worker: 'w' })
  expect(job!.variables).toEqual({ a: 1 })
  await zeebe.client.completeJob({ jobKey: job!.key, variables: { c: 3 } })
  expect(await ended).toEqual({ a: 1, b: 2, c: 3 })
  expect(await codeOf(zeebe.client.completeJob({ jobKey: job!.key, variables: {} }))).toBe(NOT_FOUND)
})

test('a poll ends empty at its request timeout', async () => {
  expect(await (await task()).activate({ requestTimeout: 50 })).toEqual([])
})

test('a job whose timeout is cut short comes back with the same key and retries', async () => {
  const { activate, start } = await task()
  await start()
  const [first] = await activate()
  expect(await activate({ requestTimeout: 50 })).toEqual([])
  await zeebe.client.updateJobTimeout({ jobKey: first!.key, timeout: 1 })
  const again = await eventually(
    async () => (await activate({ requestTimeout: 1000 }))[0] ?? Promise.reject(new Error()),
    50_000,
  )
  expect(again).toMatchObject({ key: first!.key, retries: 3 })
})

test('a failed job comes back until it has no retries, and then cannot be completed', async () => {
  const { activate, start } = await task()
  await start()
  const jobKey = (await activate())[0]!.key
  await zeebe.client.failJob({ jobKey, retries: 1, errorMessage: 'once', retryBackOff: 0 })
  expect(await activate()).toMatchObject([{ key: jobKey, retries: 1 }])
  await zeebe.client.failJob({ jobKey, retries: 0, errorMessage: 'twice', retryBackOff: 0 })
  expect(await activate({ requestTimeout: 50 })).toEqual([])
  expect(await codeOf(zeebe.client.completeJob({ jobKey, variables: {} }))).toBe(FAILED_PRECONDITION)
})

test('messages are buffered oldest first, and a repeat is refused even after correlation', async () => {
  const message = { name: randomUUID(), correlationKey: 'k', messageId: '1' }
  await zeebe.client.publishMessage({ ...message, timeToLive: 60_000, variables: { n: 1 } })
  await zeebe.client.publishMessage({ ...message, messageId: '2', timeToLive: 60_000, variables: { n: 2 } })
  expect(await zeebe.receive(message.name, 'k')).toEqual({ n: 1 })
  expect(await zeebe.isBuffered(message)).toBe(true)
  expect(await zeebe.isBuffered({ ...message, correlationKey: 'other' })).toBe(false)
})

test('a message with no time to live is not buffered', async () => {
  const message = { name: randomUUID(), correlationKey: 'k', messageId: '1' }
  await zeebe.client.publishMessage({ ...message, timeToLive: 0, variables: {} })
  expect(await zeebe.isBuffered(message)).toBe(false)
})
