// A sink that only counts and a source that only makes records, so that what is measured is the worker. Both tell the
// target of their first record and of their last. The Java classes beside this file do the same.
import { request } from 'node:http'
import { defineSink, defineSource, pause } from 'millrace'

const settings = {
  url: { type: 'string', required: true, doc: 'The target.' },
  records: { type: 'int', required: true, doc: 'How many records there will be.' },
}

function counter({ url, records }) {
  let count = 0
  let told = 0
  return (more) => {
    count += more
    if (told > 0 && count < records) return
    request(url, { method: 'POST' }, (answer) => answer.resume()).end(`{"Value":${count - told}}`)
    told = count
  }
}

export const sink = defineSink({
  name: 'twins.CountingSink',
  settings,
  open(settings) {
    const count = counter(settings)
    return {
      batch: { entries: 500 },
      prepare: ({ value }) => (value === null ? undefined : { value }),
      write: async (entries) => count(entries.length),
    }
  },
})

const text = { type: 'string' }
const fields = { feedback_type: text, user_id: text, item_id: text, value: { type: 'int64' }, comment: text }
const valueSchema = {
  type: 'struct',
  name: 'Click',
  fields: Object.entries(fields).map(([name, schema]) => ({ name, schema })),
}
const sourcePartition = { table: 'clicks' }

export const source = defineSource({
  name: 'twins.RepeatingSource',
  settings: { ...settings, topic: { type: 'string', required: true, doc: 'Where the records go.' } },
  open: ({ topic, records, url }) => ({
    async run({ send, ready, offsets, signal }) {
      const count = counter({ url, records })
      const stored = () => count(1)
      for (let number = (offsets(sourcePartition)?.number ?? 0) + 1, left = records; left > 0; number++, left--) {
        if (left % 500 === 0) await ready()
        const value = {
          feedback_type: 'click',
          user_id: `user-${number}`,
          item_id: `item-${number % 9973}`,
          value: number,
          comment: 'seen on the front page, row 2',
        }
        void send({ topic, value, valueSchema, sourcePartition, sourceOffset: { number } }).then(stored)
      }
      while (!signal.aborted) await pause(60_000, signal)
    },
  }),
})
