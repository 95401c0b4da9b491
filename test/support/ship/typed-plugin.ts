// Compiled against the installed package's types, and then run by the installed command.
import { appendFile } from 'node:fs/promises'
import { type SinkRecord, defineSink, defineSource, stringifyJson } from 'millrace'
import type * as testing from 'millrace/testing'

export type Testing = typeof testing

export const source = defineSource({
  name: 'test.CountSource',
  settings: {
    'count.topic': { type: 'string', required: true, doc: 'Where to send.' },
    'count.to': { type: 'int', default: 3, doc: 'The last number.' },
  },
  open: (settings) => ({
    async run({ send }) {
      const last: number = settings['count.to']
      // @ts-expect-error Types that had decayed to any would let this through.
      if (last === settings['count.topic']) return
      for (let value = 1; value <= last; value++) await send({ topic: settings['count.topic'], value })
    },
  }),
})

export const sink = defineSink({
  name: 'test.LineSink',
  settings: { 'line.file': { type: 'string', required: true, doc: 'Where to append.' } },
  open: (settings) => ({
    batch: { entries: 10, inFlight: 1 },
    prepare: (record: SinkRecord) => ({ line: `${stringifyJson(record.value)}\n` }),
    async write(entries: readonly { line: string }[]) {
      await appendFile(settings['line.file'], entries.map(({ line }) => line).join(''))
    },
  }),
})
