import { fileURLToPath } from 'node:url'
import { COMPRESSIONS } from '../../../src/kafka/compression.ts'
import type { KafkaRecord } from '../../../src/kafka/index.ts'
import { brokerAddress, uniqueName } from '../../support/kafka.ts'
import { KAFKA_VERSION, runJava } from '../../support/maven.ts'
import { Clients, ended, numbered, record } from './clients.ts'

const clients = new Clients()
const ids = numbered(50, 1)
const BASE_TIME = 4_000_000_000
const ours = COMPRESSIONS.flatMap((codec) =>
  ids.map((id) => ({ codec, id, value: (codec + id).repeat(id === '1' ? 30_000 : 9) })),
)

let writtenByJava: KafkaRecord[]
let readByJava: unknown[]
let ourShare: number[]

beforeAll(async () => {
  const config = { 'max.message.bytes': '8000000', 'retention.ms': '-1' }
  const [theirs, shared, group] = [await clients.topic(7, config), await clients.topic(2, config), uniqueName('group')]
  for (const compression of COMPRESSIONS) {
    const producer = clients.producer({ compression })
    const headers = [{ key: 'codec', value: Buffer.from(compression) }]
    const sends = ours
      .filter(({ codec }) => codec === compression)
      .map(({ id, value }) =>
        producer.send({
          ...record(shared, value, `k-${id}`),
          partition: 0,
          timestamp: BASE_TIME + Number(id),
          headers,
        }),
      )
    await Promise.all(sends)
  }
  // Ranges go by member id, which starts with the client id, so Java gets partition 0.
  const consumer = clients.consumer([shared], { group, clientId: 'millrace' })
  const alone = await consumer.join()
  const java = runJava({
    source: fileURLToPath(new URL('Peer.java', import.meta.url)),
    coordinates: [`org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`, 'org.slf4j:slf4j-simple:1.7.36'],
    args: [brokerAddress(), theirs, shared, group, String(ours.length)],
  })
  await Promise.race([ended(alone), java])
  ourShare = (await consumer.join()).partitions.map(({ partition }) => partition)
  readByJava = await java
  writtenByJava = await clients.log(theirs).read()
}, 120_000)

test.each(COMPRESSIONS)("Java's batches are read with compression %s, those of several megabytes too", (codec) => {
  const records = writtenByJava
    .filter(({ headers }) => String(headers[0]!.value) === codec)
    .sort((a, b) => a.timestamp - b.timestamp)
  expect(records.map(({ key, value, timestamp }) => [String(key), String(value), timestamp])).toEqual(
    ids.map((id) => [`k-${id}`, (codec + id).repeat(id === '1' ? 600_000 : 9), BASE_TIME + Number(id)]),
  )
})

test('Java reads our batches in every codec', () => {
  expect(readByJava).toEqual(
    ours.map(({ codec, id, value }) => [0, `k-${id}`, value, BASE_TIME + Number(id), `codec=${codec}`]),
  )
})

test("each key lands where Java's producer puts it", async () => {
  const [topic, producer] = [await clients.topic(7), clients.producer()]
  await Promise.all(ids.map((id) => producer.send(record(topic, `k-${id}`))))
  const placed = (records: KafkaRecord[]) =>
    Object.fromEntries(records.map(({ key, partition }) => [String(key), partition]))
  expect(placed(await clients.log(topic).read())).toEqual(placed(writtenByJava))
})

test("a group is shared with Java's consumer", () => {
  expect(ourShare).toEqual([1])
})
