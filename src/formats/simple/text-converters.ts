import { isUtf8 } from 'node:buffer'
import {
  type Converter,
  RecordError,
  type Schema,
  defineConverter,
  errorMessage,
  headerText,
  inferValue,
  isObject,
  javaText,
  stringifyJson,
} from '../../api/index.ts'
import { loadCharset } from './charset.ts'

const STRING: Schema = { type: 'string', optional: true }
const BYTES: Schema = { type: 'bytes', optional: true }

export const stringConverter = defineConverter({
  name: 'org.apache.kafka.connect.storage.StringConverter',
  doc: "Text. Any other value is written in Java's text form, such as `Struct{a=1}`.",
  settings: {
    'converter.encoding': {
      type: 'string',
      default: 'UTF-8',
      doc: 'The character set, such as `ISO-8859-1` or `UTF-16`.',
    },
  },
  async check({ 'converter.encoding': name }) {
    const message = `${name} is not a known character set. Examples are UTF-8, UTF-16, ISO-8859-1 and windows-1252`
    return (await loadCharset(name)) ? [] : [{ key: 'converter.encoding', message }]
  },
  async open(settings, { role }): Promise<Converter> {
    const { decode, encode } = (await loadCharset(settings['converter.encoding']))!
    const encodingKey = `${role}.converter.converter.encoding`
    return {
      read(bytes) {
        try {
          return { value: bytes && decode(bytes), schema: STRING }
        } catch (error) {
          // Many configs name this converter for keys that they never use, so a binary key is kept, not refused.
          if (role !== 'value') return { value: bytes, schema: BYTES }
          throw new RecordError(`${errorMessage(error)}. Set ${encodingKey}, or change ${role}.converter`)
        }
      },
      write(value, schema, { record }) {
        // A source of events gives JSON data, and has no Java counterpart whose `{a=1}` consumers might expect.
        const asJson = record.event && !schema && (isObject(value) || Array.isArray(value))
        try {
          return value === null ? null : encode(asJson ? stringifyJson(value) : javaText(value, schema))
        } catch (error) {
          throw new RecordError(`${errorMessage(error)}. Change ${encodingKey}`)
        }
      },
    }
  },
})

export const simpleHeaderConverter = defineConverter({
  name: 'org.apache.kafka.connect.storage.SimpleHeaderConverter',
  doc: 'Headers as text. A type is inferred only where writing it back gives the same text.',
  open: (): Converter => ({
    read(bytes) {
      if (bytes === null) return { value: null }
      const text = bytes.toString()
      return !text.includes('\ufffd') || isUtf8(bytes) ? inferValue(text) : { value: bytes, schema: BYTES }
    },
    write: (value, schema) => (value === null ? null : Buffer.from(headerText(value, schema))),
  }),
})
