import type { PatternMatch, Settings } from '../../api/index.ts'

export const EVENT_CONVERTER = 'millrace.EventFormatConverter'
export const KIE_PACKAGE = 'org.kie.server.services.jbpm.kafka'
const MODES = ['structured', 'binary'] as const

// `reader` and `writer` declare no default, so that `check` can tell whether they were set beside a factory.
export const eventSettings = {
  reader: {
    type: 'string',
    aliases: ['eventReaderClass'],
    doc: 'Reads every topic not named below: `cloudevents` (if unset), `raw`, or the name of a plugin.',
  },
  writer: {
    type: 'string',
    aliases: ['eventWriterClass'],
    doc: 'Writes every topic not named below: `cloudevents` (if unset), `raw`, or the name of a plugin.',
  },
  'topics.<topic>.reader': { type: 'string', aliases: ['topics.<topic>.eventReaderClass'], doc: 'Reads one topic.' },
  'topics.<topic>.writer': { type: 'string', aliases: ['topics.<topic>.eventWriterClass'], doc: 'Writes one topic.' },
  factory: {
    type: 'string',
    aliases: ['eventProcessorFactoryClass'],
    doc: 'A plugin that chooses readers and writers, in place of the four settings above.',
  },
  'fallback.factory': {
    type: 'string',
    doc: 'A plugin that chooses readers and writers only for the topics that those four settings leave open.',
  },
  'cloudevents.mode': {
    type: 'string',
    choices: MODES,
    default: 'structured',
    doc: 'Whether attributes are written in the value or as `ce_` headers.',
  },
  'cloudevents.type': { type: 'string', doc: "The `type` of written events, in place of the connector's own." },
  'cloudevents.source': { type: 'string', doc: "The `source` of written events, in place of the connector's own." },
  'topics.<topic>.cloudevents.mode': { type: 'string', choices: MODES, doc: 'The mode for one topic.' },
  'topics.<topic>.cloudevents.type': { type: 'string', doc: 'The `type` for one topic.' },
  'topics.<topic>.cloudevents.source': { type: 'string', doc: 'The `source` for one topic.' },
} as const

export type EventSettings = Settings<typeof eventSettings>

/** Looks up a per-topic setting, which beats the one for all topics. */
export function byTopic<T, G>(matches: readonly PatternMatch<T>[], global: G): (topic: string) => T | G {
  const values = new Map(matches.map(({ params, value }) => [params.topic, value]))
  return (topic) => values.get(topic) ?? global
}
