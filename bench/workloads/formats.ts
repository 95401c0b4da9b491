// One click in each format that a converter can read.
import avro from 'avsc'
import { RegistryStandIn, framed } from '../../test/support/formats/schema-registry.ts'
import { JSON_WITH_SCHEMA, PLAIN_JSON, click, clickJson } from '../connectors.ts'
import type { Data } from '../topics.ts'
import type { Config } from '../worker.ts'

export interface Format extends Pick<Data, 'value' | 'headers'> {
  readonly title: string
  readonly config: Config
  /** Kafka has no such converter. */
  readonly alone?: boolean
}

/** JsonConverter's envelope around a record of text, whole numbers and objects. */
export function withSchema(payload: object): string {
  return JSON.stringify({ schema: schemaOf(payload), payload })
}

function schemaOf(value: unknown): object {
  if (typeof value !== 'object') return { type: typeof value === 'string' ? 'string' : 'int64' }
  return { type: 'struct', fields: Object.entries(value!).map(([field, member]) => ({ field, ...schemaOf(member) })) }
}

function eventAttributes(number: number): Record<string, string> {
  return { specversion: '1.0', id: `event-${number}`, source: '/shop', type: 'click', time: '2025-04-23T09:30:00Z' }
}

async function avroFormat(): Promise<Format> {
  const registry = await RegistryStandIn.start()
  const fields = Object.keys(click(1)).map((name) => ({ name, type: name === 'value' ? 'long' : 'string' }))
  const schema = { type: 'record' as const, name: 'Click', fields }
  const [id, type] = [registry.add('clicks-value', schema), avro.Type.forSchema(schema)]
  return {
    title: 'Avro',
    config: {
      'value.converter': 'io.confluent.connect.avro.AvroConverter',
      'value.converter.schema.registry.url': registry.url,
    },
    value: (number) => framed(id, type.toBuffer(click(number))),
    alone: true,
  }
}

export async function clickFormats(): Promise<Format[]> {
  return [
    { title: 'String', config: { 'value.converter': 'StringConverter' }, value: clickJson },
    { title: 'JSON', config: PLAIN_JSON, value: clickJson },
    {
      title: 'JSON with schema',
      config: { ...JSON_WITH_SCHEMA, 'value.converter.schemas.enable': 'true' },
      value: (number) => withSchema(click(number)),
    },
    await avroFormat(),
    {
      title: 'CloudEvents',
      config: { 'event.reader': 'cloudevents', 'event.writer': 'cloudevents' },
      value: (number) => JSON.stringify({ ...eventAttributes(number), data: click(number) }),
      alone: true,
    },
    {
      title: 'CloudEvents, binary mode',
      config: { 'event.reader': 'cloudevents', 'event.cloudevents.mode': 'binary' },
      value: clickJson,
      headers: (number) =>
        Object.fromEntries(Object.entries(eventAttributes(number)).map(([name, text]) => [`ce_${name}`, text])),
      alone: true,
    },
    {
      title: 'Raw JSON events',
      config: { 'event.reader': 'raw', 'event.writer': 'raw' },
      value: clickJson,
      alone: true,
    },
  ]
}
