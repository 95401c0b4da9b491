import { type CheckContext, type Converter, type Problem, defineConverter } from '../../api/index.ts'
import { andThen } from '../and-then.ts'
import type { CloudEventOutgoing } from './cloudevent-writer.ts'
import { openDefaultFactory } from './default-factory.ts'
import { EVENT_CONVERTER, type EventSettings, byTopic, eventSettings } from './settings.ts'

export const eventFormatConverter = defineConverter({
  name: EVENT_CONVERTER,
  doc: 'CloudEvents, raw JSON or a format of your own, chosen per topic as in jBPM/KIE.',
  roles: ['value'],
  settings: eventSettings,
  check,
  async open(settings, context): Promise<Converter> {
    const factory = await (settings.factory
      ? context.openFactory(settings.factory)
      : openDefaultFactory(settings, context))
    const modeOf = byTopic(settings['topics.<topic>.cloudevents.mode'], settings['cloudevents.mode'])
    const typeOf = byTopic(settings['topics.<topic>.cloudevents.type'], settings['cloudevents.type'])
    const sourceOf = byTopic(settings['topics.<topic>.cloudevents.source'], settings['cloudevents.source'])
    const { connector } = context
    return {
      read: (bytes, from) => andThen(factory.getEventReader(from.topic), (reader) => reader.readEvent(bytes, from)),
      write(value, _, { record, headers }) {
        const { topic } = record
        const cloudEvents = { connector, mode: modeOf(topic), type: typeOf(topic), source: sourceOf(topic) }
        const to: CloudEventOutgoing = { record, headers, cloudEvents }
        return andThen(factory.getEventWriter(topic), (writer) => writer.writeEvent(value, to))
      },
      close: () => factory.close?.(),
    }
  },
})

function check(settings: EventSettings, context: CheckContext): Problem[] {
  const named = (key: 'reader' | 'writer' | 'factory' | 'fallback.factory'): { key: string; value: string }[] => {
    const value = settings[key]
    return value === undefined ? [] : [{ key, value }]
  }
  const readers = [...named('reader'), ...settings['topics.<topic>.reader']]
  const writers = [...named('writer'), ...settings['topics.<topic>.writer']]
  const kinds = [
    ['event-reader', readers],
    ['event-writer', writers],
    ['event-factory', [...named('factory'), ...named('fallback.factory')]],
  ] as const
  const missing = kinds.flatMap(([kind, names]) =>
    names.flatMap(({ key, value }) => {
      const message = context.missingPlugin(kind, value)
      return message === undefined ? [] : [{ key, message }]
    }),
  )
  const replaced = settings.factory === undefined ? [] : [...readers, ...writers, ...named('fallback.factory')]
  const message = `It has no effect, because the factory ${settings.factory} chooses for every topic`
  return [...missing, ...replaced.map(({ key }) => ({ key, message, warning: true }))]
}
