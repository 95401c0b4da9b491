import { parseJson } from '../../../src/api/index.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { type ZeebeTarget, openZeebeTarget } from '../../support/zeebe/target.ts'

// These tests use only the gateway's own API, so MILLRACE_TEST_ZEEBE can point them at a real one.

const STRING = 'org.apache.kafka.connect.storage.StringConverter'
const JSON_CONVERTER = 'org.apache.kafka.connect.json.JsonConverter'

const kafka = new TestKafka()
let worker: TestWorker
let zeebe: ZeebeTarget
beforeAll(async () => {
  ;[worker, zeebe] = await Promise.all([startWorker(), openZeebeTarget()])
})
afterAll(() => zeebe.close())

async function connect(config: object) {
  const name = uniqueName('source')
  const base = { 'connector.class': 'io.zeebe.kafka.connect.ZeebeSourceConnector', 'job.types': name }
  await worker.put(name, { ...base, ...zeebe.config, ...config })
  return name
}

/** Runs one process instance to its end, and gives the one record that it made. */
async function recordOf(config: object, variables: object, headers = {}) {
  const [type, topic] = await Promise.all([connect(config), kafka.createTopic()])
  await zeebe.run(await zeebe.deployTask(type, { 'kafka-topic': topic, ...headers }), variables)
  const records = await kafka.readTopic(topic)
  expect(records).toHaveLength(1)
  return { key: String(records[0]!.key), value: String(records[0]!.value), headers: records[0]!.headers, type, topic }
}

test("a config for the Java connector, in its older spelling, gives that connector's record", async () => {
  const address = zeebe.config['zeebe.client.gateway.address']!
  const config = {
    'key.converter': JSON_CONVERTER,
    'key.converter.schemas.enable': 'false',
    'value.converter': JSON_CONVERTER,
    'value.converter.schemas.enable': 'false',
    'zeebe.client.gateway.address': undefined,
    'zeebe.client.broker.contactPoint': address.replace(/^\w+:\/\//, ''),
    'zeebe.client.security.plaintext': !/^\w+s:/.test(address),
    'zeebe.client.job.worker': 'dock',
  }
  const { key, value, type, topic } = await recordOf(config, { bay: 'north' })
  const job = parseJson(JSON.parse(value)) as any
  expect(Object.keys(job).join()).toBe(
    'key,type,customHeaders,processInstanceKey,bpmnProcessId,processDefinitionVersion,processDefinitionKey,' +
      'elementId,elementInstanceKey,tenantId,worker,retries,deadline,variables,variablesAsMap',
  )
  expect(job).toMatchObject({ type, customHeaders: { 'kafka-topic': topic }, worker: 'dock', retries: 3 })
  expect(job).toMatchObject({ variables: '{"bay":"north"}', variablesAsMap: { bay: 'north' } })
  expect(key).toBe(String(job.key))
})

test('with schemas, the key is an int64 and the value a string', async () => {
  const { key, value } = await recordOf({ 'key.converter': JSON_CONVERTER, 'value.converter': JSON_CONVERTER }, {})
  expect([key, value].map((text) => JSON.parse(text).schema)).toEqual([
    { type: 'int64', optional: false },
    { type: 'string', optional: false },
  ])
})

test('promise 6: one setting gives an object with object variables, digits intact', async () => {
  const { value } = await recordOf({ 'job.record.value': 'object' }, { n: 9007199254740993n })
  expect(parseJson(value)).toEqual(expect.objectContaining({ elementId: 'step', variables: { n: 9007199254740993n } }))
})

test('the task header job.variables keeps other variables out of the whole record', async () => {
  const variables = { sku: 'k-2', margin: 0.4 }
  const { value } = await recordOf({ 'value.converter': STRING }, variables, { 'job.variables': 'sku' })
  expect(JSON.parse(value)).toMatchObject({ variables: '{"sku":"k-2"}', variablesAsMap: { sku: 'k-2' } })
  expect(value).not.toContain('margin')
})

test.each([
  [{}, { a: 1, b: 2 }],
  [{ 'job.variables': 'b,c' }, { b: 2 }],
])('the setting job.variables=a,b with the task headers %j sends %j', async (headers, expected) => {
  const config = { 'job.variables': 'a, b', 'job.record.value': 'variables' }
  expect(JSON.parse((await recordOf(config, { a: 1, b: 2, c: 3 }, headers)).value)).toEqual(expected)
})

test.each([
  ['no converter', {}],
  ['StringConverter', { 'key.converter': STRING, 'value.converter': STRING }],
  ['JsonConverter', { 'key.converter': JSON_CONVERTER, 'key.converter.schemas.enable': 'false' }],
])('with %s, an object as key or value is written as JSON', async (_, converters) => {
  const config = { 'job.record.key': '$.variables.dock', 'job.record.value': 'variables', 'job.record.headers': '*' }
  const dock = { depot: 'east', lane: 3 }
  const record = await recordOf({ ...config, ...converters }, { dock }, { origin: 'shop' })
  expect([JSON.parse(record.key), JSON.parse(record.value)]).toEqual([dock, { dock }])
  expect(record.headers).toEqual({ origin: 'shop' })
})

test('as a CloudEvent, the job is an object and its key is the id', async () => {
  const { key, value, type } = await recordOf({ 'event.writer': 'cloudevents' }, { bay: 'north' })
  expect(JSON.parse(value)).toMatchObject({ id: key, type, data: { variables: { bay: 'north' } } })
})

test('two tasks serve three job types, and a job goes to every topic that it names', async () => {
  const types = [1, 2, 3].map(() => uniqueName('type'))
  const topics = await Promise.all([kafka.createTopic(), kafka.createTopic()])
  await connect({ 'tasks.max': 2, 'job.types': types.join(), 'job.header.topics': 'to', 'job.record.key': 'type' })
  await Promise.all(types.map(async (type) => zeebe.run(await zeebe.deployTask(type, { to: topics.join(', ') }))))
  for (const records of await Promise.all(topics.map((topic) => kafka.readTopic(topic)))) {
    expect(records.map(({ key }) => String(key)).sort()).toEqual(types.sort())
  }
})

test('validation refuses a bad path and OAuth without a token URL', async () => {
  await expect(connect({ 'job.record.key': '$.a[' })).rejects.toThrow(/400.*job\.record\.key/)
  const client = { 'zeebe.client.cloud.clientId': 'a', 'zeebe.client.cloud.clientSecret': 'b' }
  const local = { 'zeebe.client.gateway.address': 'grpc://127.0.0.1:1' }
  await expect(connect({ ...client, ...local })).rejects.toThrow(/400.*authorization\.server\.url is needed/)
})
