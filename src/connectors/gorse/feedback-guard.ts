import { RecordError } from '../../api/index.ts'
import { entityAdvice } from './entity.ts'
import { fieldReader } from './fields.ts'
import type { GorseSettings } from './settings.ts'
import { DEFAULT_NAMES, type Element, defaultValue, firstValue, parseSources } from './sources.ts'

/** A plain `type` is too common on users and items to count. */
const FEEDBACK_TYPES = parseSources('FeedbackType,feedback_type,feedbackType')

/** Refuses what looks like feedback on a topic that was only guessed to hold users or items. */
export function feedbackGuard(
  settings: GorseSettings,
  topic: string,
  entity: 'user' | 'item',
): (element: Element) => void {
  const ownPaths = fieldReader(settings, topic, `${entity}_id`).paths
  const other = entity === 'user' ? 'item_id' : 'user_id'
  // A global setting serves other topics too: the record's key, or a path to either id, says nothing about this one.
  const otherSources = fieldReader(settings, topic, other).sources ?? []
  const signs = [...FEEDBACK_TYPES, ...otherSources.filter(({ text, inValue }) => inValue && !ownPaths.includes(text))]
  const defaultsTell = !DEFAULT_NAMES[other].some((name) => ownPaths.includes(name))

  return (element) => {
    const sign = (defaultsTell ? defaultValue(element, other) : undefined) ?? firstValue(signs, element)
    if (sign === undefined) return
    throw new RecordError(
      `The name of topic ${topic} suggests ${entity}s, but this record looks like feedback: ` +
        `it has ${other} or feedback_type. ${entityAdvice(topic)}`,
    )
  }
}
