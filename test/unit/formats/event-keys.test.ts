import { eventFormatConfig, isEventFormatKey } from '../../../src/formats/events/keys.ts'

const KIE = 'org.kie.server.jbpm-kafka.ext.'
const configOf = (worker: Record<string, string>, connector: Record<string, string>) =>
  eventFormatConfig(worker, connector).config

test('with no such key, the event formats are not the value converter', () => {
  expect(
    eventFormatConfig({ 'value.converter': 'JsonConverter' }, { 'event.reader': ' ', 'event.colour': 'red' }),
  ).toMatchObject({
    config: undefined,
    level: undefined,
    problems: [],
  })
})

test("KIE's keys and the short ones mean the same, and a topic may hold dots", () => {
  const kie = eventFormatConfig(
    {},
    {
      [`${KIE}eventReaderClass`]: 'A',
      [`${KIE}eventWriterClass`]: 'B',
      [`${KIE}topics.shop.reader.v1.eventReaderClass`]: 'C',
      [`${KIE}topics.shop.reader.v1.eventWriterClass`]: ' D ',
      [`${KIE}eventProcessorFactoryClass`]: 'E',
    },
  )
  const own = {
    reader: 'A',
    writer: 'B',
    'topics.shop.reader.v1.reader': 'C',
    'topics.shop.reader.v1.writer': 'D',
    factory: 'E',
  }
  expect(kie).toMatchObject({ config: own, level: 'connector', problems: [] })
  expect(kie.keyOf('topics.shop.reader.v1.writer')).toBe(`${KIE}topics.shop.reader.v1.eventWriterClass`)
  expect(configOf(Object.fromEntries(Object.entries(own).map(([key, text]) => [`event.${key}`, text])), {})).toEqual(
    own,
  )
})

test.each(['millrace.EventFormatConverter', 'eventformatconverter', ' EventFormat '])(
  'the converter can be named alone, as %j',
  (name) => {
    expect(configOf({}, { 'value.converter': name })).toEqual({})
    expect(
      configOf({}, { 'value.converter': name, 'value.converter.eventReaderClass': 'raw', 'event.writer': 'raw' }),
    ).toEqual({ reader: 'raw', writer: 'raw' })
  },
)

test('connector beats worker, and inherits what it leaves open', () => {
  const worker = {
    'event.reader': 'A',
    'event.topics.t.reader': 'B',
    'event.topics.u.reader': 'C',
    'event.topics.t.writer': 'D',
  }
  expect(configOf(worker, { 'event.topics.t.reader': 'X' })).toEqual({
    reader: 'A',
    'topics.t.reader': 'X',
    'topics.u.reader': 'C',
    'topics.t.writer': 'D',
  })
  expect(configOf(worker, { 'event.reader': 'X' })).toEqual({ reader: 'X', 'topics.t.writer': 'D' })
  expect(configOf({ 'event.topics.t.cloudevents.mode': 'binary' }, { 'event.cloudevents.mode': 'structured' })).toEqual(
    { 'cloudevents.mode': 'structured' },
  )
})

test("a worker's factory serves only the topics that a connector leaves open, and a connector's serves all", () => {
  expect(configOf({ 'event.factory': 'F', 'event.reader': 'A' }, { 'event.topics.t.reader': 'X' })).toEqual({
    'fallback.factory': 'F',
    'topics.t.reader': 'X',
  })
  expect(configOf({ 'event.factory': 'F' }, { 'event.cloudevents.type': 't' })).toEqual({
    factory: 'F',
    'cloudevents.type': 't',
  })
  expect(configOf({ 'event.reader': 'A' }, { 'event.factory': 'F' })).toEqual({ factory: 'F' })
})

test("KIE's default factory can be named, which sets aside a worker's own", () => {
  const named = {
    [`${KIE}eventProcessorFactoryClass`]: 'org.kie.server.services.jbpm.kafka.DefaultEventProcessorFactory',
  }
  expect(configOf(named, {})).toEqual({})
  expect(configOf({ 'event.factory': 'F', 'event.reader': 'A' }, { 'event.factory': 'default' })).toEqual({
    reader: 'A',
  })
})

test('the level that is nearer chooses the value converter', () => {
  const events = { [`${KIE}eventReaderClass`]: 'raw' }
  const other = { 'value.converter': 'StringConverter' }
  expect(eventFormatConfig(events, {})).toMatchObject({ level: 'worker', problems: [] })
  expect(eventFormatConfig(events, other)).toMatchObject({ config: undefined, problems: [] })
  expect(eventFormatConfig(other, events)).toMatchObject({
    config: { reader: 'raw' },
    level: 'connector',
    problems: [],
  })
})

test('another value converter at the same level is an error, and so are two spellings that differ', () => {
  const both = { 'event.reader': 'raw', 'value.converter': 'JsonConverter' }
  const conflict = [{ key: 'value.converter', message: expect.stringMatching(/event\.reader.*JsonConverter/) }]
  expect(eventFormatConfig({}, both).problems).toEqual(conflict)
  expect(eventFormatConfig(both, {}).problems).toEqual(conflict)
  expect(eventFormatConfig({}, { 'event.reader': 'raw', [`${KIE}eventReaderClass`]: 'other' }).problems).toEqual([
    { key: `${KIE}eventReaderClass`, message: expect.stringContaining('same setting') },
  ])
})

test("any other key of KIE's gets a warning", () => {
  const key = `${KIE}eventReaderclass`
  expect(eventFormatConfig({}, { [key]: 'raw' })).toMatchObject({
    config: undefined,
    problems: [{ key, warning: true }],
  })
  expect([key, 'event.topics.a.b.cloudevents.type', 'event.type', 'reader'].map(isEventFormatKey)).toEqual([
    true,
    true,
    false,
    false,
  ])
})
