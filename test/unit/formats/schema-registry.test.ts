import { type Schema, errorKind } from '../../../src/api/index.ts'
import { avroConverter } from '../../../src/formats/avro/avro-converter.ts'
import { TestConverter } from '../../support/formats/converters.ts'
import { RegistryStandIn, framed, registryError } from '../../support/formats/schema-registry.ts'
import { pluginProblems } from '../../support/plugin.ts'
import { eventually } from '../../support/wait.ts'

const ORDER: Schema = { type: 'struct', name: 'shop.Order', fields: [{ name: 'n', schema: { type: 'int32' } }] }
const ONE = framed(1, [2])

let registry: RegistryStandIn
beforeEach(async () => {
  registry = await RegistryStandIn.start()
  registry.add('numbers', 'int')
})

const open = (config = {}, role: 'key' | 'value' = 'value') =>
  TestConverter.open('AvroConverter', { ...registry.config, ...config }, { role })
const failure = (work: Promise<unknown>) =>
  work.then(
    () => ({}),
    (error) => ({ kind: errorKind(error), message: error.message }),
  )

test('a schema is fetched or registered once, and after that no promise is needed', async () => {
  const avro = await open()
  await Promise.all([avro.read(ONE), avro.read(ONE)])
  await Promise.all([avro.write({ n: 1 }, ORDER), avro.write({ n: 2 }, { ...ORDER })])
  expect(registry.requests).toEqual(['GET /schemas/ids/1', 'POST /subjects/topic-value/versions?normalize=false'])
  expect(avro.converter.read(ONE, { topic: 't', timestamp: 0, headers: [] })).toEqual({
    value: 1,
    schema: { type: 'int32' },
  })
})

test.each([
  ['key', {}, 'topic-key'],
  ['key', { 'key.subject.name.strategy': 'io.confluent.kafka.serializers.subject.RecordNameStrategy' }, 'shop.Order'],
  ['value', { 'value.subject.name.strategy': 'topicrecordnamestrategy' }, 'topic-shop.Order'],
] as const)('a %s under %j has the subject %s', async (role, config, subject) => {
  await (await open(config, role)).write({ n: 1 }, ORDER)
  expect([...registry.subjects.keys()]).toEqual(['numbers', subject])
})

test('with auto.register.schemas=false a schema is only looked up', async () => {
  const avro = await open({ 'auto.register.schemas': 'false' })
  expect(await failure(avro.write({ n: 1 }, ORDER))).toEqual({
    kind: 'record',
    message: expect.stringMatching(/topic-value: Subject not found.*auto\.register\.schemas=true/),
  })
  const frame = await (await open()).write({ n: 1 }, ORDER)
  expect(await avro.write({ n: 1 }, ORDER)).toEqual(frame)
})

test('references are followed, each once, with the subject kept as one path segment', async () => {
  registry.add('shared/size?', { type: 'enum', name: 'shop.Size', symbols: ['S', 'L'] })
  const size = { name: 'shop.Size', subject: 'shared/size?', version: 1 }
  registry.add(
    'box',
    { type: 'record', name: 'shop.Box', fields: [{ name: 'size', type: 'Size' }] },
    { references: [size] },
  )
  const id = registry.add(
    'boxes',
    { type: 'array', items: 'shop.Box' },
    { references: [{ name: 'shop.Box', subject: 'box', version: 1 }, size] },
  )
  expect((await (await open()).read(framed(id, [2, 2, 0]))).value).toEqual([{ size: 'L' }])
  expect(registry.requests.slice(1)).toEqual([
    'GET /subjects/box/versions/1?deleted=true',
    'GET /subjects/shared%2Fsize%3F/versions/1?deleted=true',
  ])
})

test.each<[string, RegistryStandIn['fault']]>([
  ['a failed store', registryError(50001, 'Error in the backend data store')],
  ['a rate limit', registryError(429, 'Too many requests')],
  ['read-only mode', registryError(42205, 'Subject is in read-only mode')],
  ["a proxy's 404", { status: 404, body: '<html>no backend</html>' }],
  ['a page in place of an answer', { status: 200, body: '<html>maintenance</html>' }],
  ['a dropped connection', 'reset'],
])('%s is retriable, and is not remembered', async (_, fault) => {
  const avro = await open()
  registry.fault = fault
  const retriable = { kind: 'retriable', message: expect.stringContaining(registry.url) }
  expect(await failure(avro.read(ONE))).toEqual(retriable)
  expect(await failure(avro.write({ n: 1 }, ORDER))).toEqual(retriable)
  registry.fault = undefined
  expect((await avro.read(await avro.write({ n: 1 }, ORDER))).value).toEqual({ n: 1 })
  expect((await avro.read(ONE)).value).toBe(1)
})

test('a request that gets no answer ends at its timeout, or when the converter closes', async () => {
  registry.fault = 'hang'
  expect(await failure((await open({ 'http.read.timeout.ms': '20' })).read(ONE))).toEqual({
    kind: 'retriable',
    message: expect.stringContaining('no answer within 20 ms'),
  })
  const patient = await open({ 'http.read.timeout.ms': '600000' })
  const waiting = failure(patient.read(framed(2, [])))
  await eventually(() => expect(registry.requests).toContain('GET /schemas/ids/2'))
  await patient.close()
  expect(await waiting).toMatchObject({ kind: 'retriable' })
})

test('the next address is tried, and the one that answered comes first from then on', async () => {
  const down = await RegistryStandIn.start()
  down.fault = 'reset'
  const avro = await open({ 'schema.registry.url': `${down.url}, ${registry.url}/` })
  await avro.read(ONE)
  await avro.write({ n: 1 }, ORDER)
  expect([down.requests.length, registry.requests.length]).toEqual([1, 2])
})

test("the registry's verdict on a schema refuses the record", async () => {
  const avro = await open()
  const refused = (text: string) => ({ kind: 'record', message: expect.stringContaining(text) })
  expect(await failure(avro.read(framed(99, [])))).toEqual(refused('schema 99: Schema not found'))
  expect(await failure(avro.read(framed(registry.add('p', 'syntax', { schemaType: 'PROTOBUF' }), [])))).toEqual(
    refused('PROTOBUF, not Avro'),
  )
  registry.fault = registryError(409, 'Schema being registered is incompatible')
  expect(await failure(avro.write({ n: 1 }, ORDER))).toEqual(refused('incompatible'))
})

test('promise 7: credentials come from the setting or the address, and appear in no error', async () => {
  registry.userInfo = 'ann:p@ss:wörd'
  const withUser = (password: string) => ({
    'schema.registry.url': registry.url.replace('//', `//ann:${encodeURIComponent(password)}@`),
  })
  expect(
    (
      await (
        await open({ 'basic.auth.credentials.source': 'user_info', 'basic.auth.user.info': registry.userInfo })
      ).read(ONE)
    ).value,
  ).toBe(1)
  expect((await (await open(withUser('p@ss:wörd'))).read(ONE)).value).toBe(1)

  const avro = await open(withUser('hunter2'))
  const denied = await failure(avro.read(ONE))
  expect(denied).toEqual({
    kind: 'config',
    message: expect.stringMatching(/401.*value\.converter\.basic\.auth\.user\.info/),
  })
  registry.fault = 'reset'
  const problems = await pluginProblems(avroConverter, {
    'schema.registry.url': 'ann:hunter2@registry',
    'basic.auth.user.info': 'hunter2',
  })
  expect(problems).toHaveLength(2)
  expect(JSON.stringify([denied, await failure(avro.read(ONE)), problems])).not.toContain('hunter2')
})
