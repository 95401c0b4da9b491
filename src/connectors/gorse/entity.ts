import { ConfigError } from '../../api/index.ts'

/** In the order of writing: feedback refers to the other two. */
export const ENTITIES = ['user', 'item', 'feedback'] as const
export type Entity = (typeof ENTITIES)[number]

export const ENTITY_SPELLINGS = [...ENTITIES, ...ENTITIES.map((entity) => `${entity}s`)]

export function parseEntity(text: string): Entity {
  return text.toLowerCase().replace(/s$/, '') as Entity
}

/** Stems of words for what a user does with an item. */
const ACTIVITIES = (
  'action activit behavior behaviour bookmark bought cart checkout click comment download engagement event favorit ' +
  'favourit follow histor impression interaction lik listen order pageview play purchas rat rating read review search ' +
  'session shar star tap transaction view visit vot watch wishlist'
).split(' ')
const ACTIVITY = new RegExp(`^s?(?:${ACTIVITIES.join('|')})(?:e|s|es|ed|ing|y|ies|stream)?$`)

/** The entity that a topic's name stands for. A wrong guess would blank stored rows, so doubt is a ConfigError. */
export function guessEntity(topic: string): Entity {
  const named = ENTITIES.filter((entity) => topic.toLowerCase().includes(entity))
  if (named.includes('feedback')) return 'feedback'
  const [entity, other] = named
  if (!entity) throw unknownEntity(topic, 'its name has none of the words user, item and feedback')
  if (other) throw unknownEntity(topic, 'its name mentions both users and items')
  const activity = wordsAround(topic, entity).find((word) => ACTIVITY.test(word))
  if (activity) throw unknownEntity(topic, `its name mentions ${entity}s, but "${activity}" suggests feedback`)
  return entity
}

/** Leaves out a dotted namespace in front, such as the database in `orders.public.users`. */
function wordsAround(topic: string, entity: Entity): string[] {
  const start = topic.lastIndexOf('.', topic.toLowerCase().indexOf(entity)) + 1
  const spaced = topic.slice(start).replace(/([a-z])([A-Z])/g, '$1 $2')
  return spaced.toLowerCase().split(/user|item|[^a-z]+/)
}

function unknownEntity(topic: string, reason: string): ConfigError {
  return new ConfigError(`Cannot tell what topic ${topic} holds: ${reason}. ${entityAdvice(topic)}`)
}

export function entityAdvice(topic: string): string {
  return `Set gorse.entity or topic.${topic}.entity to user, item or feedback`
}
