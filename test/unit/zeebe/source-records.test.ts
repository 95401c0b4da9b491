import fc from 'fast-check'
import { parseJson, stringifyJson } from '../../../src/api/index.ts'
import { parseSettings } from '../../../src/config/settings.ts'
import type { ActivatedJob } from '../../../src/connectors/zeebe/gateway/gateway.ts'
import plugin from '../../../src/connectors/zeebe/source/index.ts'
import { recordMapper } from '../../../src/connectors/zeebe/source/records.ts'
import { sourceSettings } from '../../../src/connectors/zeebe/source/settings.ts'
import { pluginProblems } from '../../support/plugin.ts'

const JOB: ActivatedJob = {
  key: 9007199254740993n,
  type: 'kafka',
  processInstanceKey: 11,
  bpmnProcessId: 'order intake',
  processDefinitionVersion: 2,
  processDefinitionKey: 12,
  elementId: 'send',
  elementInstanceKey: 13,
  customHeaders: '{"kafka-topic":"orders"}',
  worker: 'w',
  retries: 3,
  deadline: 1700000000000,
  variables: '{"sku":"k-2","margin":0.4}',
  tenantId: '<default>',
}

function map(config = {}, headers = {}, job: Partial<ActivatedJob> = {}) {
  const customHeaders = JSON.stringify({ 'kafka-topic': 'orders', ...headers })
  return recordMapper(parseSettings(sourceSettings, config).settings)({ ...JOB, customHeaders, ...job })
}

test("the default record is the Java connector's", () => {
  expect(map()).toMatchObject([
    {
      topic: 'orders',
      key: 9007199254740993n,
      keySchema: { type: 'int64' },
      value:
        '{"key":9007199254740993,"type":"kafka","customHeaders":{"kafka-topic":"orders"},"processInstanceKey":11,' +
        '"bpmnProcessId":"order intake","processDefinitionVersion":2,"processDefinitionKey":12,"elementId":"send",' +
        '"elementInstanceKey":13,"tenantId":"<default>","worker":"w","retries":3,"deadline":1700000000000,' +
        '"variables":"{\\"sku\\":\\"k-2\\",\\"margin\\":0.4}","variablesAsMap":{"sku":"k-2","margin":0.4}}',
      valueSchema: { type: 'string' },
      headers: [],
      sourcePartition: { partitionId: 4 },
      sourceOffset: { key: 9007199254740993n },
      event: { id: '9007199254740993', type: 'kafka', source: '/process/order%20intake/11' },
    },
  ])
})

test('the text, the object and the event data agree, whatever the names hold', () => {
  const text = fc.string({ unit: 'binary' })
  fc.assert(
    fc.property(text, fc.dictionary(text, fc.jsonValue({ maxDepth: 2 })), (name, variables) => {
      const job = {
        type: name,
        worker: name,
        elementId: name,
        bpmnProcessId: name,
        variables: JSON.stringify(variables),
      }
      const [record] = map({}, {}, job)
      const { variablesAsMap, ...members } = parseJson(record!.value as string) as any
      const object = stringifyJson({ ...members, variables: variablesAsMap })
      expect(members.variables).toBe(job.variables)
      expect(stringifyJson(map({ 'job.record.value': 'object' }, {}, job)[0]!.value)).toBe(object)
      expect(stringifyJson(record!.event!.data!())).toBe(object)
    }),
    { seed: 51, numRuns: 200 },
  )
})

describe.each(['text', 'object', 'variables'])('as %s', (form) => {
  const everything = (headers, variables = JOB.variables) => {
    const [record] = map({ 'job.record.value': form }, headers, { variables })
    return stringifyJson([record!.value, record!.event!.data?.() ?? null])
  }

  test.each(['job.variables', ' Job.Variables '])('the task header "%s" hides other variables everywhere', (name) => {
    expect(everything({ [name]: ' sku , absent,' })).toContain('k-2')
    expect(everything({ [name]: ' sku , absent,' })).not.toContain('margin')
    expect(everything({ [name]: '' })).not.toMatch(/k-2|margin/)
  })

  test('promise 6: digits and __proto__ survive, filtered or not', () => {
    const variables = '{"n":12345678901234567890,"__proto__":0.1000000000000000000001,"x":1}'
    for (const headers of [{}, { 'job.variables': 'n,__proto__' }]) {
      expect(everything(headers, variables)).toMatch(/12345678901234567890,\\?"__proto__\\?":0.1000000000000000000001/)
    }
  })
})

test('topics are split, trimmed and used once each', () => {
  expect(map({}, { 'kafka-topic': ' a, b,,a\r\n' }).map((record) => record.topic)).toEqual(['a', 'b'])
  expect(map({ 'job.header.topics': 'to' }, { To: 'c' })[0]!.topic).toBe('c')
})

test.each([
  [{}, { 'kafka-topic': ' , ' }, '"kafka-topic" (job.header.topics) must name a Kafka topic'],
  [{ 'job.header.topics': 'constructor' }, {}, '"constructor" (job.header.topics) must name'],
  [{}, { 'kafka-topic': 'good,order events' }, 'names the topic "order events"'],
  [{}, { 'kafka-topic': '..' }, 'names the topic ".."'],
  [{ 'job.record.key': '$.variables.id' }, {}, 'job.record.key: the job has nothing at $.variables.id'],
  [{ 'job.record.key': '$..absent' }, {}, 'nothing at $..absent'],
  [{ 'job.record.key': '$.variables.margin' }, { 'job.variables': 'sku' }, 'nothing at $.variables.margin'],
])('%j with the headers %j is refused', (config, headers, message) => {
  expect(() => map(config, headers)).toThrow(
    expect.objectContaining({ name: 'RecordError', message: expect.stringContaining(message) }),
  )
})

test('a key by path has no schema', () => {
  expect(map({ 'job.record.key': 'variables.sku' })[0]).toMatchObject({ key: 'k-2', keySchema: undefined })
})

test('task headers are copied by name or all at once', () => {
  const copied = (list) => map({ 'job.record.headers': list }, { a: '1', B: '2', 'job.variables': 'x' })[0]!.headers!
  expect(copied('b,absent')).toEqual([{ key: 'B', value: '2', schema: { type: 'string' } }])
  expect(copied('*').map(({ key }) => key)).toEqual(['a', 'B'])
  expect(copied('*,kafka-topic').map(({ key }) => key)).toEqual(['kafka-topic', 'a', 'B'])
})

test.each([
  [{ 'job.types': ' , ' }, 'at least one job type'],
  [{ 'job.record.key': '$.a[' }, 'job.record.key'],
  [{ 'job.record.value': 'json' }, 'must be one of text, object, variables'],
  [{ 'zeebe.client.worker.maxJobsActive': '0' }, 'must be >= 1'],
  [{ 'zeebe.client.tenantId': 'a', 'zeebe.client.worker.tenantIds': 'b' }, 'leaves out the tenant'],
])('the config %j is refused', async (config, message) => {
  expect(await pluginProblems(plugin, config)).toMatchObject([{ message: expect.stringContaining(message) }])
})
