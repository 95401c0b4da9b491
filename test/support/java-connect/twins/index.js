// The JavaScript halves of the Java connectors beside this file, so that both kinds of worker have the same classes.
import { appendFile } from 'node:fs/promises'
import { ConfigError, defineSink, defineSource, javaText, pause } from 'millrace'

/** The first whole number that a double cannot hold. */
const FIRST_POSITION = 9007199254740993n
/** Java writes these members in other orders. */
const sourcePartition = { table: 'Bestellungen/ä', shard: 9223372036854775807n, live: true, part: 3 }

export const source = defineSource({
  name: 'twins.CountSourceConnector',
  version: '1.0.0',
  settings: {
    topic: { type: 'string', required: true, doc: 'Where the records go.' },
    count: { type: 'int', default: 0, doc: 'How far to count.' },
    label: { type: 'string', default: 'n', doc: 'Goes before each number.' },
    sorted: { type: 'boolean', default: false, doc: "Makes Java sort the partition's members." },
  },
  open: ({ topic, count, label }) => ({
    async run({ send, offsets, signal }) {
      let sent = (offsets(sourcePartition)?.position ?? FIRST_POSITION) - FIRST_POSITION
      while (sent < count && !signal.aborted) {
        const value = label + ++sent
        await send({ topic, value, sourcePartition, sourceOffset: { position: FIRST_POSITION + sent, last: value } })
      }
      while (!signal.aborted) await pause(60_000, signal)
    },
  }),
})

export const sink = defineSink({
  name: 'twins.LineSinkConnector',
  version: '1.0.0',
  settings: {
    file: { type: 'string', required: true, doc: 'Gets one line for each record.' },
    label: { type: 'string', default: '', doc: 'Goes before each line.' },
    broken: { type: 'boolean', default: false, doc: 'Makes the tasks fail.' },
    stuck: { type: 'string', doc: 'Only on Millrace: a value whose write never ends, while later ones pass it.' },
    secret: { type: 'password', doc: 'Not used.' },
  },
  open({ file, label, broken, stuck }) {
    if (broken) throw new ConfigError('Broken on purpose')
    return {
      batch: stuck ? { entries: 1, inFlight: 4 } : { entries: 100 },
      prepare: ({ value }) => ({ text: javaText(value) }),
      write: (entries) =>
        entries[0].text === stuck
          ? new Promise(() => {})
          : appendFile(file, entries.map(({ text }) => `${label}${text}\n`).join('')),
    }
  },
})
