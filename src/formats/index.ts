import type { Plugin } from '../api/index.ts'
import { avroConverter } from './avro/avro-converter.ts'
import { cloudEventReader } from './events/cloudevent-reader.ts'
import { cloudEventWriter } from './events/cloudevent-writer.ts'
import { eventFormatConverter } from './events/event-converter.ts'
import { rawJsonReader, rawJsonWriter } from './events/raw-json.ts'
import { jsonConverter } from './json/json-converter.ts'
import { binaryConverters } from './simple/binary-converters.ts'
import { simpleHeaderConverter, stringConverter } from './simple/text-converters.ts'

const plugins: Plugin[] = [
  jsonConverter,
  stringConverter,
  simpleHeaderConverter,
  ...binaryConverters,
  avroConverter,
  eventFormatConverter,
  cloudEventReader,
  cloudEventWriter,
  rawJsonReader,
  rawJsonWriter,
]

export default plugins
