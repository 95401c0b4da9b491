import { defineConverter } from '../../api/index.ts'
import { avroSettings, checkAvroSettings } from './settings.ts'

export const avroConverter = defineConverter({
  name: 'io.confluent.connect.avro.AvroConverter',
  doc: "Avro in Confluent's wire format, with its schemas in a Schema Registry.",
  roles: ['key', 'value'],
  settings: avroSettings,
  check: checkAvroSettings,
  async open(settings, context) {
    const { openAvro } = await import('./open-avro.ts')
    return openAvro(settings, context)
  },
})
