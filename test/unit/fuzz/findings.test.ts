import { parseAvro } from '../../../src/formats/avro/avro-type.ts'
import { connectSchemaOf } from '../../../src/formats/avro/to-connect.ts'
import { openGorseSink } from '../../support/gorse/sink.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { sinkRecord } from '../../support/plugin.ts'

test('an Avro schema that doubles at each level has no Connect schema for a transform to write out', () => {
  const doubling = (depth: number) => {
    if (depth === 0) return { type: 'record', name: 'R0', fields: [] }
    const fields = [
      { name: 'a', type: ['null', doubling(depth - 1)] },
      { name: 'b', type: ['null', `R${depth - 1}`] },
    ]
    return { type: 'record', name: `R${depth}`, fields }
  }
  expect(connectSchemaOf(parseAvro(doubling(5)), false)?.name).toBe('R5')
  expect(connectSchemaOf(parseAvro(doubling(60)), false)).toBeUndefined()
})

test("an id that Gorse's cache refuses after the write is found before anything is added", async () => {
  const gorse = await startGorseStandIn()
  const sink = await openGorseSink(gorse.config)
  const entries = ['short', 'u'.repeat(235)].map((uid) =>
    sink.prepare(sinkRecord({ topic: 'feedback', value: { type: 'click', uid, iid: 'i', value: 1 } })),
  )
  gorse.inject({ status: 500, text: 'value too long for type character varying(256)', afterEffect: true })
  await expect(sink.write(entries as never, new AbortController().signal)).rejects.toMatchObject({
    name: 'RecordError',
  })
  expect([...gorse.store.feedback.values()]).toMatchObject([{ Value: 0 }])
})
