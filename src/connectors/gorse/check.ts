import { type CheckContext, type Problem, errorMessage } from '../../api/index.ts'
import { type Entity, guessEntity } from './entity.ts'
import { type GorseSettings, MAX_BATCH_SIZE, forTopic } from './settings.ts'

export function checkSettings(settings: GorseSettings, { topics }: CheckContext): Problem[] {
  return [
    ...connectionProblems(settings),
    ...topics.flatMap((topic) => topicProblems(settings, topic)),
    ...idleSettings(settings, topics),
  ]
}

export function configuredEntity(settings: GorseSettings, topic: string): Entity | undefined {
  return forTopic(settings['topic.<topic>.entity'], topic)[0]?.value ?? settings['gorse.entity']
}

/** For a topic that is not known, whether any could be. */
export function mayBeFeedback(settings: GorseSettings, topic: string | undefined): boolean {
  if (topic !== undefined)
    return (configuredEntity(settings, topic) ?? (/feedback/i.test(topic) && 'feedback')) === 'feedback'
  const named = settings['topic.<topic>.entity'].map(({ value }) => value)
  return [settings['gorse.entity'] ?? 'feedback', ...named].includes('feedback')
}

// The endpoint is checked here and not by `parse`, whose errors would quote a password in it.
function* connectionProblems(settings: GorseSettings): Iterable<Problem> {
  const url = URL.parse(settings['gorse.endpoint'])
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    yield problem('gorse.endpoint', 'must be a URL that starts with http:// or https://')
  } else if (url.username || url.password || url.search || url.hash) {
    yield problem('gorse.endpoint', 'must have no user, password, query or fragment. The key goes in gorse.api.key')
  }
  if (/\p{Cc}/u.test(settings['gorse.api.key'] ?? '')) {
    yield problem('gorse.api.key', 'must not hold a line break or another control character')
  }
  const [cert, key] = [settings['gorse.tls.cert'], settings['gorse.tls.key']]
  if (cert && !key) yield problem('gorse.tls.key', 'is needed with gorse.tls.cert')
  if (key && !cert) yield problem('gorse.tls.cert', 'is needed with gorse.tls.key')
  if (url?.protocol === 'http:' && (cert || settings['gorse.tls.ca'])) {
    yield problem('gorse.endpoint', 'must start with https:// when gorse.tls.ca or gorse.tls.cert is set')
  }
}

function topicProblems(settings: GorseSettings, topic: string): Problem[] {
  let entity: Entity
  try {
    entity = configuredEntity(settings, topic) ?? guessEntity(topic)
  } catch (error) {
    return [{ key: 'gorse.entity', message: errorMessage(error) }]
  }
  return forTopic(settings['topic.<topic>.tombstones'], topic)
    .filter(({ value }) => value === 'hide' && entity !== 'item')
    .map(({ key }) => problem(key, `cannot be hide: only items can be hidden, and this topic's entity is ${entity}`))
}

function* idleSettings(settings: GorseSettings, topics: readonly string[]): Iterable<Problem> {
  if (settings['gorse.batch.size'] > MAX_BATCH_SIZE) {
    yield warning('gorse.batch.size', `counts as ${MAX_BATCH_SIZE}, because Gorse may store a larger request in part`)
  }
  if (topics.length === 0) return
  const topicKeys = [
    ...settings['topic.<topic>.entity'],
    ...settings['topic.<topic>.field.<field>'],
    ...settings['topic.<topic>.field.labels.<name>'],
    ...settings['topic.<topic>.tombstones'],
    ...settings['topic.<topic>.timestamp.format'],
  ]
  for (const { key, params } of topicKeys) {
    if (!topics.includes(params.topic!)) yield warning(key, `has no effect, because ${params.topic} is not in topics`)
  }
}

function problem(key: string, reason: string): Problem {
  return { key, message: `${key} ${reason}` }
}

function warning(key: string, reason: string): Problem {
  return { ...problem(key, reason), warning: true }
}
