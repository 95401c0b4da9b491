import { EventEmitter } from 'node:events'
import { RetriableError } from '../../../src/api/index.ts'
import { ConfigWriter } from '../../../src/cluster/config-writer.ts'
import { deferred } from '../../../src/runtime/waiting.ts'

/** A config log and a writer whose commits end as the script says. */
function scripted(script: { says: string; lands: boolean }[], busyClaims = 0) {
  const configs = Object.assign(new EventEmitter(), {
    state: { connectors: new Map() },
    log: { catchUp: async () => {} },
  })
  const stored: string[] = []
  const writer = {
    async claim() {
      if (busyClaims-- > 0) throw new RetriableError('CONCURRENT_TRANSACTIONS')
    },
    async write(records) {
      const { says, lands } = script.shift()!
      if (lands) stored.push(...records.map(({ key }) => String(key)))
      if (lands) configs.emit('write', String(records.at(-1).headers[0].value))
      return says
    },
  }
  return { stored, configs, client: writer, writer: new ConfigWriter(configs as never, writer as never) }
}

const pause = () => [{ type: 'target' as const, name: 'a', target: 'PAUSED' as const }]
const committed = { says: 'committed', lands: true }

test.each([
  ['it was fenced', [{ says: 'fenced', lands: false }, committed]],
  ['a commit of unknown outcome had landed', [{ says: 'unknown', lands: true }]],
  ['a commit of unknown outcome had not', [{ says: 'unknown', lands: false }, committed]],
])('promise 1: a change is stored exactly once when %s', async (_, script) => {
  const { writer, stored } = scripted([...script])
  await writer.change('a', pause)
  expect(stored).toEqual(['target-state-a'])
})

test("a change gets past a dead worker's open transaction by taking the id", async () => {
  const { writer, stored, configs, client } = scripted([committed])
  const aborted = deferred()
  configs.log.catchUp = () => aborted.promise
  client.claim = async () => aborted.resolve()
  await writer.change('a', pause)
  expect(stored).toEqual(['target-state-a'])
})

test('a change is decided again when another writer got there first', async () => {
  const { writer, stored, configs } = scripted([])
  const create = (existing) => {
    if (existing) throw new Error('exists')
    configs.state.connectors.set('a', {})
    return pause()
  }
  await expect(writer.change('a', create)).rejects.toThrow('exists')
  expect(stored).toEqual([])
})

test('a busy coordinator is waited for, but not for ever', async () => {
  await expect(scripted([committed], 3).writer.change('a', pause)).resolves.toBeUndefined()
  await expect(scripted([committed], 4).writer.change('a', pause)).rejects.toThrow('The change was not stored')
})
