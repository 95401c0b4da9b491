import type { Problem } from '../../api/index.ts'
import { EVENT_CONVERTER, eventSettings } from './settings.ts'

type Config = Readonly<Record<string, string>>

interface EventFormatConfig {
  /** The event format converter's settings, or undefined if it is not the value converter. */
  readonly config: Config | undefined
  /** The config that made it the value converter. */
  readonly level: 'worker' | 'connector' | undefined
  readonly problems: Problem[]
  /** One of the converter's keys as the user wrote it. */
  keyOf(this: void, subKey: string): string
}

interface Given {
  readonly key: string
  readonly text: string
}

interface Level {
  readonly chosen: 'events' | 'other' | undefined
  /** By the converter's own key. */
  readonly given: Map<string, Given>
  readonly problems: Problem[]
}

const KIE_PREFIX = 'org.kie.server.jbpm-kafka.ext.'
const SHORT_PREFIX = 'event.'
const CONVERTER_KEY = 'value.converter'
const CONVERTER_NAME = /^(?:millrace\.EventFormatConverter|EventFormat(?:Converter)?)$/i
const DEFAULT_FACTORY = /^(?:default|(?:org\.kie\.server\.services\.jbpm\.kafka\.)?DefaultEventProcessorFactory)$/i
const PER_TOPIC = /^(topics\..+?\.)((?:cloudevents\.)?[^.]+)$/s
const CHOICE = /(?:^|\.)(?:reader|writer|factory)$/
const OWN_KEYS = new Map(
  Object.entries(eventSettings).flatMap(([key, setting]) =>
    [key, ...('aliases' in setting ? setting.aliases : [])].map((spelling) => [spelling, key]),
  ),
)

/** The converter's own key for any spelling of what follows a prefix. */
function ownKey(suffix: string): string | undefined {
  const [, topic, last] = PER_TOPIC.exec(suffix) ?? []
  if (topic === undefined) return OWN_KEYS.get(suffix)
  return OWN_KEYS.get(`topics.<topic>.${last}`)?.replace('topics.<topic>.', () => topic)
}

function ownKeyAfter(prefix: string, key: string): string | undefined {
  return key.startsWith(prefix) ? ownKey(key.slice(prefix.length)) : undefined
}

/** Whether `eventFormatConfig` takes care of a key, if only to say that it has no effect. */
export function isEventFormatKey(key: string): boolean {
  return key.startsWith(KIE_PREFIX) || ownKeyAfter(SHORT_PREFIX, key) !== undefined
}

/** Gathers the event format keys of a worker and a connector, in all their spellings, into one converter's settings. */
export function eventFormatConfig(workerConfig: Config, connectorConfig: Config): EventFormatConfig {
  const connector = readLevel(connectorConfig)
  const worker = readLevel(connector.chosen === 'other' ? {} : workerConfig)
  const level = connector.chosen === 'events' ? 'connector' : worker.chosen === 'events' ? 'worker' : undefined
  // Naming the default factory is the same as naming none, except that a connector thereby sets aside the worker's.
  if (dropDefaultFactory(connector)) worker.given.delete('factory')
  dropDefaultFactory(worker)
  const given = new Map([...inherited(worker.given, connector.given), ...connector.given])
  return {
    config: level && Object.fromEntries([...given].map(([own, { text }]) => [own, text])),
    level,
    problems: [...worker.problems, ...connector.problems],
    keyOf: (own) => given.get(own)?.key ?? SHORT_PREFIX + own,
  }
}

function dropDefaultFactory({ given }: Level): boolean {
  return DEFAULT_FACTORY.test(given.get('factory')?.text ?? '') && given.delete('factory')
}

function readLevel(config: Config): Level {
  const converter = config[CONVERTER_KEY]?.trim() || undefined
  const named = converter !== undefined && CONVERTER_NAME.test(converter)
  const prefixes = [KIE_PREFIX, SHORT_PREFIX, ...(named ? [`${CONVERTER_KEY}.`] : [])]
  const given = new Map<string, Given>()
  const problems: Problem[] = []
  for (const [key, written] of Object.entries(config)) {
    const text = written.trim()
    const own = prefixes.map((prefix) => ownKeyAfter(prefix, key)).find(Boolean)
    if (own === undefined && key.startsWith(KIE_PREFIX)) problems.push(unusedKieKey(key))
    if (own === undefined || text === '') continue
    const twin = given.get(own)
    if (!twin) given.set(own, { key, text })
    else if (twin.text !== text) {
      problems.push({ key, message: `${key} and ${twin.key} are the same setting, but differ. Keep one of them` })
    }
  }
  const [first] = given.values()
  if (first && converter && !named) {
    const message = `${first.key} makes ${EVENT_CONVERTER} the value converter, but ${CONVERTER_KEY} names ${converter}. Remove one of the two`
    problems.push({ key: CONVERTER_KEY, message })
  }
  return { chosen: first || named ? 'events' : converter === undefined ? undefined : 'other', given, problems }
}

function unusedKieKey(key: string): Problem {
  const message = `${key} has no effect. Of KIE's keys, those that count end in eventReaderClass, eventWriterClass or eventProcessorFactoryClass`
  return { key, message, warning: true }
}

/** The worker's settings that the connector's leave standing. What a connector sets for all topics holds for all. */
function inherited(worker: Map<string, Given>, connector: Map<string, Given>): [string, Given][] {
  const connectorChooses = [...connector.keys()].some((own) => CHOICE.test(own))
  return [...worker].flatMap(([own, given]): [string, Given][] => {
    if (connector.has(PER_TOPIC.exec(own)?.[2] ?? own)) return []
    if (!CHOICE.test(own)) return [[own, given]]
    if (connector.has('factory')) return []
    // A factory replaces all choices of its own level, but must not replace the connector's.
    if (worker.has('factory') && own !== 'factory' && connectorChooses) return []
    return [[own === 'factory' && connectorChooses ? 'fallback.factory' : own, given]]
  })
}
