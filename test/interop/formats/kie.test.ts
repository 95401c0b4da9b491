import { type Value, parseJson, stringifyJson } from '../../../src/api/index.ts'
import { samples, schemalessValues } from '../../support/connect-data/generators.ts'
import { TestConverter, headerTexts } from '../../support/formats/converters.ts'
import { type KieRequest, askKie } from '../../support/formats/kie.ts'
import { TestKafka } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const KIE_KEY = 'org.kie.server.jbpm-kafka.ext'
const BYTES = Buffer.from([0, 255, 16, 32])
const values = samples(schemalessValues(), 150)
const plain = (value: Value) => parseJson(stringifyJson(value))

describe.each([
  ['CloudEvent', 'cloudevents'],
  ['RawJsonEvent', 'raw'],
] as const)("KIE's %s pair", (format, name) => {
  const open = () => TestConverter.open('EventFormatConverter', { reader: name, writer: name })

  test('reads what Millrace writes', async () => {
    const ours = await open()
    const shipment = { parcel: 'p-7', weight: 9007199254740993n, sent: new Date('2025-06-03T15:04:05.678Z') }
    const [bytes, pojo, ...answers] = await askKie([
      { format, read: await ours.text(BYTES), as: 'bytes' },
      { format, read: await ours.text(shipment), as: 'shipment' },
      ...(await Promise.all(values.map(async (value) => ({ format, read: await ours.text(value) })))),
    ])
    expect(answers.map(({ text, error }) => error ?? parseJson(text!))).toEqual(values.map(plain))
    expect(bytes).toEqual({ text: stringifyJson(BYTES) })
    expect(pojo).toEqual({ text: stringifyJson({ ...shipment, sent: shipment.sent.getTime() }) })
  }, 300_000)

  test('writes what Millrace reads', async () => {
    const ours = await open()
    const [bytes, ...answers] = await askKie([
      { format, write: stringifyJson(BYTES), as: 'bytes' },
      ...values.map((value) => ({ format, write: stringifyJson(value) })),
    ])
    const read = await Promise.all(answers.map(({ text }) => ours.read(text!)))
    expect(read.map(({ value }) => value)).toEqual(values.map(plain))
    expect((await ours.read(bytes!.text!)).value).toEqual(format === 'CloudEvent' ? BYTES.toString('base64') : BYTES)
  })
})

test("an event of KIE's keeps its attributes, and its time is the true one at any hour of the day", async () => {
  const [{ text } = {}] = await askKie([{ format: 'CloudEvent', write: '{"a":1}' }])
  const { converter } = await TestConverter.open('EventFormatConverter')
  const timestamp = Date.now()
  const headers = headerTexts(
    (await converter.read(Buffer.from(text!), { topic: 't', timestamp, headers: [] })).headers,
  )
  const { id, type } = JSON.parse(text!)
  expect(headers).toMatchObject({
    ce_specversion: '1.0',
    ce_id: id,
    ce_type: type,
    ce_source: '/process/order intake/7',
  })
  expect(headers.ce_time).toMatch(/\.\d{3}[+-]\d\d:\d\d$/)
  expect(Math.abs(Date.parse(headers.ce_time as string) - timestamp)).toBeLessThan(3_600_000)
})

test("KIE's readers accept what the Zeebe source writes, with the job as an object", async () => {
  const kafka = new TestKafka()
  const [structured, binary, raw] = await Promise.all([kafka.createTopic(), kafka.createTopic(), kafka.createTopic()])
  const zeebe = await startZeebeStandIn()
  try {
    const worker = await startWorker({
      [`${KIE_KEY}.eventWriterClass`]: 'org.kie.server.services.jbpm.kafka.CloudEventWriter',
    })
    await worker.put('jobs', {
      'connector.class': 'ZeebeSourceConnector',
      ...zeebe.config,
      [`${KIE_KEY}.topics.${raw}.eventWriterClass`]: 'org.kie.server.services.jbpm.kafka.RawJsonEventWriter',
      [`event.topics.${binary}.cloudevents.mode`]: 'binary',
    })
    const variables = '{"bay":"north","serial":9007199254740993}'
    zeebe.createJob({ type: 'kafka', variables, headers: { 'kafka-topic': [structured, binary, raw].join() } })
    const requests: KieRequest[] = []
    for (const topic of [structured, binary, raw]) {
      const read = await eventually(async () => (await kafka.readTopic(topic))[0]!.value!.toString())
      requests.push({ format: topic === structured ? 'CloudEvent' : 'RawJsonEvent', read })
    }
    const job = expect.objectContaining({ type: 'kafka', variables: parseJson(variables) })
    expect((await askKie(requests)).map(({ text, error }) => error ?? parseJson(text!))).toEqual([job, job, job])
  } finally {
    await zeebe.close()
  }
})
