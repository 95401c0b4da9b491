import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { range } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const properties = { 'group.id': uniqueName('cluster'), 'plugin.path': TEST_PLUGINS }
const workers = [await startWorker(properties), await startWorker(properties), await startWorker(properties)]
const config = (await startCollector()).sourceConfig()
const via = (index) => workers[index % 3]!.api
const create = (index, name) => via(index).post('/connectors').send({ name, config, initial_state: 'STOPPED' })

test('promise 1: 200 writes at once on three workers are all kept, and all workers agree', async () => {
  await Promise.all(range(10).map((index) => create(index, `shared-${index}`).expect(201)))
  const answers = await Promise.all(
    range(200).map((index) =>
      index < 100
        ? create(index, `own-${index}`)
        : via(index)
            .patch(`/connectors/shared-${index % 10}/config`)
            .send({ [`__mark.${index}`]: 'set' }),
    ),
  )
  expect(answers.map(({ status }) => status)).toEqual(range(200).map((index) => (index < 100 ? 201 : 200)))
  const [first, ...others] = await Promise.all(
    range(3).map(async (index) => (await via(index).get('/connectors?expand=info')).body),
  )
  expect(others).toEqual([first, first])
  expect(Object.keys(first)).toHaveLength(110)
  expect(
    range(100, 100).filter((index) => first[`shared-${index % 10}`].info.config[`__mark.${index}`] !== 'set'),
  ).toEqual([])
}, 120_000)

test('of several workers that create one name at once, exactly one succeeds', async () => {
  const answers = await Promise.all(range(6).map((index) => create(index, 'contested')))
  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([201, 409, 409, 409, 409, 409])
})

test('every worker takes a delete while another joins, and each sees it at once', async () => {
  for (const index of range(3)) await workers[index]!.put(`doomed-${index}`, config)
  const joining = startWorker(properties)
  for (const index of range(3)) {
    const deleted = await via(index).delete(`/connectors/doomed-${index}`)
    const read = await via(index + 1).get(`/connectors/doomed-${index}`)
    expect([deleted.status, read.status]).toEqual([204, 404])
  }
  await joining
})

test("the status topic has Connect's records, and loses those of a deleted connector", async () => {
  const latest = async () => {
    const records = await new TestKafka().readTopic(`${properties['group.id']}-status`)
    const byKey = Object.fromEntries(records.map(({ key, value }) => [String(key), JSON.parse(String(value))]))
    return [byKey['status-connector-seen'], byKey['status-task-seen-0']]
  }
  const running = {
    state: 'RUNNING',
    trace: null,
    worker_id: expect.stringMatching(/:\d+$/),
    generation: expect.any(Number),
    version: '1.0.0',
  }
  await workers[0]!.put('seen', config)
  await eventually(async () => expect(await latest()).toMatchObject([running, running]))
  await via(1).delete('/connectors/seen').expect(204)
  await eventually(async () => expect(await latest()).toEqual([null, null]))
})
