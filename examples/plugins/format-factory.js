// A record format of your own, and a factory that picks each topic's format by its name.
//
//   Worker:     plugin.path=examples/plugins
//   Connector:  event.factory=example.TopicSuffixFactory
//   Or, for one topic and with no factory:  event.topics.signups.reader=example.FormReader
import {
  RecordError,
  decodeText,
  defineEventFactory,
  defineEventReader,
  defineEventWriter,
  isObject,
  stringifyJson,
} from 'millrace'

/** Reads `user=ann&plan=pro`, as an HTML form sends it. */
export const formReader = defineEventReader({
  name: 'example.FormReader',
  open: () => ({
    readEvent(bytes) {
      if (bytes === null) return { value: null }
      const text = decodeText(bytes).trim()
      // A RecordError refuses this record alone, so the connector's errors.* settings apply.
      if (!text.split('&').every((pair) => /^[^=]+=/.test(pair))) throw new RecordError('Expected name=value pairs')
      const fields = new URLSearchParams(text)
      const value = Object.fromEntries(fields)
      if (Object.keys(value).length < fields.size) throw new RecordError('A name is repeated')
      return { value }
    },
  }),
})

export const formWriter = defineEventWriter({
  name: 'example.FormWriter',
  open: () => ({
    writeEvent(value, { headers }) {
      if (value === null) return null
      if (!isObject(value)) throw new RecordError('Only an object can be written as a form')
      const fields = new URLSearchParams()
      for (const [name, member] of Object.entries(value)) {
        fields.append(name, typeof member === 'string' ? member : stringifyJson(member))
      }
      headers.push({ key: 'content-type', value: Buffer.from('application/x-www-form-urlencoded') })
      return Buffer.from(fields.toString())
    },
  }),
})

/** `*.form` topics hold forms, `*.json` topics raw JSON, and all others CloudEvents. */
export const topicSuffixFactory = defineEventFactory({
  name: 'example.TopicSuffixFactory',
  async open(context) {
    // The factory is asked on every record, so it opens each format once, here.
    const open = async (reader, writer) => ({
      reader: await context.openReader(reader),
      writer: await context.openWriter(writer),
    })
    const form = await open('example.FormReader', 'example.FormWriter')
    const raw = await open('raw', 'raw')
    const cloudEvents = await open('cloudevents', 'cloudevents')
    const formatOf = (topic) => (topic.endsWith('.form') ? form : topic.endsWith('.json') ? raw : cloudEvents)
    return {
      getEventReader: (topic) => formatOf(topic).reader,
      getEventWriter: (topic) => formatOf(topic).writer,
      async close() {
        for (const instance of [form, raw, cloudEvents].flatMap(Object.values)) await instance.close?.()
      },
    }
  },
})
