import { EndTxn, Produce } from '../../../src/kafka/messages.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { Clients, failure, numbered, record, startDetour, valuesOf } from './clients.ts'

const clients = new Clients()
const kafka = new TestKafka()

describe('the log reader', () => {
  test('has seen every acknowledged record once it has caught up', async () => {
    const topic = await clients.topic(25)
    const [producer, log] = [clients.producer(), clients.log(topic)]
    expect(await log.read()).toEqual([])
    for (let round = 1; round <= 20; round++) {
      await Promise.all(numbered(50).map((value) => producer.send(record(topic, value))))
      const reads = await Promise.all([log.read(), log.read()])
      expect(reads.map((records) => records.length)).toEqual([round * 50, round * 50])
    }
  })

  test('waits for a record that lies behind an open transaction, which a claim aborts', async () => {
    const topic = await clients.topic()
    const crashed = kafka.client.producer({ transactionalId: topic, createPartitioner: () => () => 0 })
    await crashed.connect()
    await (await crashed.transaction()).send({ topic, messages: [{ value: 'open' }] })
    await crashed.disconnect()
    await clients.produce(topic, ['behind'])
    const log = clients.log(topic)
    expect(await failure(log.reader.catchUp(AbortSignal.timeout(300)))).toMatch(/^retriable: Could not read topic/)
    await clients.writer(topic).claim()
    expect(valuesOf(await log.read())).toEqual(['behind'])
  })

  test('follows a topic that is created later, grows, and is recreated', async () => {
    const [topic, admin] = [uniqueName('later'), await kafka.admin()]
    const log = clients.log(topic)
    const reads = (...values: string[]) => eventually(async () => expect(valuesOf(await log.read())).toEqual(values))
    await clients.produce(await clients.topic(1, {}, topic), ['a'])
    await reads('a')
    await admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] })
    await clients.produce(topic, ['b'], 1)
    await reads('a', 'b')
    await admin.deleteTopics({ topics: [topic] })
    await eventually(async () => expect(await clients.admin().partitionCount(topic)).toBeUndefined())
    await clients.produce(await clients.topic(1, {}, topic), ['c', 'd'])
    await reads('a', 'b', 'c', 'd')
  })

  test('never passes over a record that its listener threw on', async () => {
    const topic = await clients.topic()
    await clients.produce(topic, ['a', 'b', 'c'])
    const seen: string[] = []
    let broken = true
    const { reader } = clients.log(topic, {
      onRecord({ value }) {
        if (broken && String(value) === 'b') throw new Error('not now')
        seen.push(String(value))
      },
    })
    await expect(reader.catchUp(AbortSignal.timeout(30_000))).rejects.toThrow('not now')
    broken = false
    await eventually(() => expect(seen).toEqual(['a', 'b', 'c']))
  })
})

describe('the fenced writer', () => {
  test('promise 1: only the last to claim the id can write', async () => {
    const topic = await clients.topic()
    const [a, b] = [clients.writer(topic), clients.writer(topic)]
    await a.claim()
    expect(await a.write([record(topic, 'a1'), record(topic, 'a2')])).toBe('committed')
    await b.probe()
    expect(await a.write([record(topic, 'a3')])).toBe('committed')
    await b.claim()
    expect(await a.write([record(topic, 'fenced')])).toBe('fenced')
    expect(await b.write([record(topic, 'b1')])).toBe('committed')
    await a.claim()
    expect(await a.write([record(topic, 'a4')])).toBe('committed')
    expect(valuesOf(await clients.log(topic).read())).toEqual(['a1', 'a2', 'a3', 'b1', 'a4'])
  })

  test('promise 1: of racing writers, exactly the committed writes are in the log', async () => {
    const topic = await clients.topic()
    const outcomes = new Map<string, string>()
    const race = async (name: string) => {
      const writer = clients.writer(topic)
      for (const turn of numbered(15)) {
        await writer.claim()
        outcomes.set(name + turn, await writer.write([record(topic, name + turn)]))
      }
    }
    await Promise.all(['a', 'b', 'c'].map(race))
    await clients.writer(topic).claim()
    const known = valuesOf(await clients.log(topic).read()).filter((value) => outcomes.get(value) !== 'unknown')
    expect(known.length).toBeGreaterThan(0)
    expect(known.sort()).toEqual([...outcomes.keys()].filter((value) => outcomes.get(value) === 'committed').sort())
  })

  test('a lost answer to the write or the commit repeats nothing', async () => {
    const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
    const writer = new Clients({ brokers: [detour.address] }).writer(topic)
    await writer.claim()
    for (const { key, name } of [Produce, EndTxn]) {
      detour.loseAnswerTo(key)
      expect(await writer.write([record(topic, name)])).toBe('committed')
    }
    expect(valuesOf(await clients.log(topic).read())).toEqual(['Produce', 'EndTxn'])
  })

  test('a write that is too large is refused whole', async () => {
    const topic = await clients.topic(1, { 'max.message.bytes': '1000' })
    const writer = clients.writer(topic)
    await writer.claim()
    expect(await failure(writer.write([record(topic, 'a'), record(topic, 'x'.repeat(2000))]))).toMatch(/^record: /)
    await writer.claim()
    await writer.write([record(topic, 'b')])
    expect(valuesOf(await clients.log(topic).read())).toEqual(['b'])
  })
})
