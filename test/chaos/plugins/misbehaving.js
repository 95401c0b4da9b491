// A source that sends nothing, and misbehaves in the way that its setting names.
import { existsSync, writeFileSync } from 'node:fs'
import { once } from 'node:events'
import { defineSource } from 'millrace'

const forever = () => new Promise(() => {})

export default defineSource({
  name: 'test.MisbehavingSource',
  settings: {
    misdeed: { type: 'string', required: true, doc: 'hang-in-check|open|run|close, throw, reject, block or none.' },
    'block.ms': { type: 'int', default: 0, doc: 'How long to block the event loop.' },
    'block.marker': { type: 'string', doc: 'A file that is made by the one task that blocks.' },
  },
  check: ({ misdeed }) => (misdeed === 'hang-in-check' ? forever() : []),
  async open({ misdeed, 'block.ms': blockMs, 'block.marker': marker }, { log }) {
    log.info(`Misdeed: ${misdeed}`)
    if (misdeed === 'hang-in-open') await forever()
    return {
      async run({ signal }) {
        if (misdeed === 'throw') setTimeout(() => JSON.parse('{thrown from a timer'))
        if (misdeed === 'reject') void Promise.reject(new Error('rejected with nobody waiting'))
        if (misdeed === 'block' && !existsSync(marker)) {
          writeFileSync(marker, '')
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs)
        }
        await (misdeed === 'hang-in-run' ? forever() : once(signal, 'abort'))
      },
      close: () => (misdeed === 'hang-in-close' ? forever() : undefined),
    }
  },
})
