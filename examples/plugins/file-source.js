// Sends each line of a file to a topic, follows the file as it grows, and resumes from its stored offset.
import { open } from 'node:fs/promises'
import { ConfigError, RetriableError, defineSource, pause } from 'millrace'

const CHUNK_BYTES = 1 << 20

async function readFrom(path, position, buffer) {
  const file = await open(path).catch((error) => {
    throw new RetriableError(`Cannot open ${path}: ${error.code}`)
  })
  const { bytesRead } = await file.read({ buffer, position }).finally(() => file.close())
  return buffer.subarray(0, bytesRead)
}

export default defineSource({
  name: 'example.FileSourceConnector',
  version: '1.0.0',
  settings: {
    file: { type: 'string', required: true, doc: 'The file to read.' },
    topic: { type: 'string', required: true, doc: 'The topic to write.' },
  },
  open: ({ file, topic }, { taskIndex }) => ({
    async run({ send, ready, offsets, signal }) {
      if (taskIndex > 0) return
      const buffer = Buffer.alloc(CHUNK_BYTES)
      const sourcePartition = { filename: file }
      let position = offsets(sourcePartition)?.position ?? 0
      while (!signal.aborted) {
        await ready()
        const chunk = await readFrom(file, position, buffer)
        const sent = []
        // A last line with no line break may be half written, so it waits.
        for (let start = 0, end; (end = chunk.indexOf('\n', start)) !== -1; start = end + 1) {
          position += end + 1 - start
          const value = chunk.toString('utf8', start, end).replace(/^\ufeff|\r$/g, '')
          sent.push(send({ topic, value, sourcePartition, sourceOffset: { position } }))
        }
        await Promise.all(sent)
        if (sent.length > 0) continue
        if (chunk.length === CHUNK_BYTES) throw new ConfigError(`${file} has a line of over ${CHUNK_BYTES} bytes`)
        await pause(100, signal)
      }
    },
  }),
})
