import { GorseSinks, json } from '../../support/gorse/connectors.ts'
import { startGorse } from '../../support/gorse/gorse.ts'
import { testStoredRows } from '../../support/gorse/stored-rows.ts'

const gorse = await startGorse()
const sinks = await GorseSinks.start()

describe('what is stored', () => {
  testStoredRows(sinks, gorse.api)
})

test('promise 9: a restart of Gorse loses and repeats nothing', async () => {
  const own = await startGorse()
  const click = json({ type: 'click', uid: 'u1', iid: 'i1', value: 1 })
  const topic = await sinks.topic('feedback', click)
  const sink = await sinks.create([topic], own.config)
  await sink.caughtUp()
  await own.stop()
  await sinks.kafka.produce(topic, click)
  await sink.says('RUNNING', /ECONNREFUSED/)
  await own.start()
  await sink.caughtUp()
  expect((await own.api.holdings()).feedback).toMatchObject([{ Value: 2 }])
})
