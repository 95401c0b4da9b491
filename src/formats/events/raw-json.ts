import {
  type Outgoing,
  RecordError,
  type Value,
  defineEventReader,
  defineEventWriter,
  errorMessage,
  isObject,
  stringifyJson,
} from '../../api/index.ts'
import { readJson } from '../json/read-json.ts'
import { fromBase64 } from '../scalars.ts'
import { KIE_PACKAGE } from './settings.ts'

/** KIE writes a byte array as an object with this one member, though it reads one only from plain base64. */
const KIE_BYTES = 'org.kie.server.api.model.type.JaxbByteArray'

export const rawJsonReader = defineEventReader({
  name: `${KIE_PACKAGE}.RawJsonEventReader`,
  aliases: ['raw', 'json', 'raw-json'],
  doc: 'JSON with no envelope.',
  open: () => ({
    readEvent(bytes, { topic }) {
      try {
        return { value: bytes && unwrapped(readJson(bytes)) }
      } catch (error) {
        throw new RecordError(
          `${errorMessage(error)}. If this topic does not hold JSON, set event.topics.${topic}.reader`,
        )
      }
    },
  }),
})

export const rawJsonWriter = defineEventWriter({
  name: `${KIE_PACKAGE}.RawJsonEventWriter`,
  aliases: ['raw', 'json', 'raw-json'],
  doc: 'JSON with no envelope. As in KIE, null is the text `null`, not a tombstone.',
  open: () => ({ writeEvent: (value, to) => Buffer.from(stringifyJson(eventData(value, to))) }),
})

/** What to write: a source may offer data in place of its value, such as a job as an object rather than as text. */
export function eventData(value: Value, { record }: Outgoing): Value {
  return record.event?.data && value === record.value ? record.event.data() : value
}

function unwrapped(json: Value): Value {
  if (!isObject(json)) return json
  const wrapper = json[KIE_BYTES]
  return isObject(wrapper) && Object.keys(json).length === 1 ? fromBase64(wrapper.value ?? null, 'value') : json
}
