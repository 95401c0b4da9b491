import { defineEventFactory, defineEventReader, defineEventWriter } from '../../../src/api/index.ts'
import { eventFormatConverter } from '../../../src/formats/events/event-converter.ts'
import { TestConverter, formatRegistry } from '../../support/formats/converters.ts'
import { pluginProblems } from '../../support/plugin.ts'

let events: string[]
beforeEach(() => void (events = []))

function tracked<T>(what: string, instance: T) {
  events.push(`open ${what}`)
  return { ...instance, close: () => void events.push(`close ${what}`) }
}

const registry = formatRegistry([
  defineEventReader({
    name: 'com.acme.UpperReader',
    aliases: ['upper'],
    open: ({ connector }) =>
      tracked(`reader of ${connector}`, {
        readEvent: async (bytes: Buffer | null) => ({ value: bytes!.toString().toUpperCase() }),
      }),
  }),
  defineEventWriter({
    name: 'com.acme.XWriter',
    open: () => tracked('writer', { writeEvent: () => Buffer.from('x') }),
  }),
  defineEventWriter({ name: 'com.acme.BrokenWriter', open: () => Promise.reject(new Error('no licence')) }),
  defineEventFactory({
    name: 'com.acme.Factory',
    open: () =>
      tracked('factory', {
        getEventReader: async (topic: string) => ({ readEvent: () => ({ value: `from ${topic}` }) }),
        getEventWriter: (topic: string) => ({ writeEvent: () => Buffer.from(`to ${topic}`) }),
      }),
  }),
])
const open = (config: Record<string, string>, connector = 'a') =>
  TestConverter.open('EventFormatConverter', config, { registry, connector })

test('a topic beats the global setting, and reader and writer resolve apart', async () => {
  const converter = await open({ reader: 'RAW', 'topics.a.b.reader': 'upper', 'topics.c.eventWriterClass': 'XWriter' })
  expect((await converter.read('"hi"', [], 'a.b')).value).toBe('"HI"')
  expect((await converter.read('"hi"', [], 'c')).value).toBe('hi')
  expect((await converter.store({ topic: 'c' })).bytes!.toString()).toBe('x')
  expect((await converter.store({ topic: 'a.b' })).bytes!.toString()).toContain('"specversion"')
  await converter.close()
})

test('readers are shared per class and connector, writers per class, and each is closed with its last user', async () => {
  const config = { reader: 'upper', 'topics.t.reader': 'com.acme.UpperReader', writer: 'XWriter' }
  const [a1, a2, b] = await Promise.all([open(config, 'a'), open(config, 'a'), open(config, 'b')])
  expect(events.splice(0).sort()).toEqual(['open reader of a', 'open reader of b', 'open writer'])
  await a1.close()
  await a1.close()
  expect(events).toEqual([])
  await a2.close()
  expect(events.splice(0)).toEqual(['close reader of a'])
  await b.close()
  expect(events).toEqual(['close reader of b', 'close writer'])
})

test('a preview shares no format with a task, since only one of them may write', async () => {
  const config = { writer: 'XWriter' }
  const preview = await TestConverter.open('EventFormatConverter', config, { registry, dryRun: true })
  const task = await open(config)
  await preview.close()
  expect(events).toEqual(['open writer', 'open writer', 'close writer'])
  await task.close()
})

test('a format that fails to open leaves nothing open', async () => {
  await expect(open({ reader: 'upper', writer: 'BrokenWriter' })).rejects.toThrow('no licence')
  expect(events).toEqual(['open reader of a', 'close reader of a'])
})

test('a custom factory replaces the lookup, and is closed with the converter', async () => {
  const converter = await open({ eventProcessorFactoryClass: 'com.acme.Factory', reader: 'upper' })
  expect((await converter.read('', [], 't')).value).toBe('from t')
  expect(await converter.text(1)).toBe('to topic')
  await converter.close()
  expect(events).toEqual(['open factory', 'close factory'])
  expect(await pluginProblems(eventFormatConverter, { factory: 'F', reader: 'raw' })).toMatchObject([
    { key: 'reader', warning: true },
  ])
})

test('a fallback factory serves the topics that no setting covers', async () => {
  const converter = await open({ 'fallback.factory': 'com.acme.Factory', 'topics.t.reader': 'raw' })
  expect((await converter.read('1', [], 't')).value).toBe(1)
  expect((await converter.read('1', [], 'u')).value).toBe('from u')
  await converter.close()
  expect(events).toEqual(['open factory', 'close factory'])
})
