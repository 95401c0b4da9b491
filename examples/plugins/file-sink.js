// Appends each record's value to a file, as a line of JSON.
import { open } from 'node:fs/promises'
import { RetriableError, defineSink, stringifyJson } from 'millrace'

export default defineSink({
  name: 'example.FileSinkConnector',
  version: '1.0.0',
  settings: {
    file: { type: 'string', required: true, doc: 'The file to append to.' },
  },
  open: ({ file }) => ({
    // One write at a time, which is the default, keeps the lines in order.
    batch: { entries: 1000 },

    prepare: ({ value }) => (value === null ? undefined : { line: `${stringifyJson(value)}\n` }),

    async write(entries) {
      const handle = await open(file, 'a').catch((error) => {
        // Nothing was written, so a repeat is safe.
        throw new RetriableError(`Cannot open ${file}: ${error.code}`)
      })
      try {
        await handle.appendFile(entries.map(({ line }) => line).join(''))
        // The offsets are committed once this resolves.
        await handle.sync()
      } finally {
        await handle.close()
      }
    },
  }),
})
