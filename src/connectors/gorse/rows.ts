import type { Value } from '../../api/index.ts'
import { toBoolean, toCategories, toComment, toId, toNumber } from './convert.ts'
import type { Entity } from './entity.ts'
import { type Feedback, type Row, feedbackKey, member } from './entries.ts'
import { fieldReader, labelsReader } from './fields.ts'
import { toCheckedLabels, toLabels } from './labels.ts'
import { formatTime } from './rfc3339.ts'
import { type GorseSettings, forTopic } from './settings.ts'
import type { Element } from './sources.ts'
import { timeConverter } from './time.ts'

type RowMapper = (element: Element) => Row | Feedback

export const ROW_MAPPERS: Record<Entity, (settings: GorseSettings, topic: string) => RowMapper> = {
  user: userMapper,
  item: itemMapper,
  feedback: feedbackMapper,
}

function userMapper(settings: GorseSettings, topic: string): RowMapper {
  const id = fieldReader(settings, topic, 'user_id')
  const rest = labelsAndComment(settings, topic, toCheckedLabels)
  return (element) => {
    const key = id.required(element, toId)
    return { group: 'user', key, json: `{"UserId":${JSON.stringify(key)}${rest(element)}}` }
  }
}

function itemMapper(settings: GorseSettings, topic: string): RowMapper {
  const id = fieldReader(settings, topic, 'item_id')
  const hidden = fieldReader(settings, topic, 'is_hidden')
  const categories = fieldReader(settings, topic, 'categories')
  const time = timeReader(settings, topic)
  const rest = labelsAndComment(settings, topic, toCheckedLabels)
  return (element) => {
    const key = id.required(element, toId)
    const members =
      member('IsHidden', hidden.optional(element, toBoolean)) +
      member('Categories', categories.optional(element, toCategories)) +
      member('Timestamp', time(element))
    return { group: 'item', key, json: `{"ItemId":${JSON.stringify(key)}${members}${rest(element)}}` }
  }
}

function feedbackMapper(settings: GorseSettings, topic: string): RowMapper {
  const type = fieldReader(settings, topic, 'feedback_type')
  const user = fieldReader(settings, topic, 'user_id')
  const item = fieldReader(settings, topic, 'item_id')
  const amount = fieldReader(settings, topic, 'value')
  const time = timeReader(settings, topic)
  // Gorse 0.5 ignores the labels of feedback, so they are no reason to refuse it.
  const rest = labelsAndComment(settings, topic, toLabels)
  return (element) => {
    const key = feedbackKey(type.required(element, toId), user.required(element, toId), item.required(element, toId))
    const value = amount.optional(element, toNumber) ?? 0
    const at = time(element) ?? recordTime(element)
    return { group: 'feedback', key, value, first: at, last: at, rest: rest(element) }
  }
}

/** Gorse would store a missing time as the year 1, and leave the row out of training. */
function recordTime({ record: { timestamp = -1 } }: Element): string {
  return formatTime(timestamp < 0 ? Date.now() : timestamp)
}

function timeReader(settings: GorseSettings, topic: string): (element: Element) => string | undefined {
  const field = fieldReader(settings, topic, 'timestamp')
  const [own] = forTopic(settings['topic.<topic>.timestamp.format'], topic)
  const convert = timeConverter(own?.value ?? settings['gorse.timestamp.format'], own?.key ?? 'gorse.timestamp.format')
  return (element) => field.optional(element, convert)
}

function labelsAndComment(
  settings: GorseSettings,
  topic: string,
  convert: (labels: Value) => Value,
): (element: Element) => string {
  const labels = labelsReader(settings, topic, convert)
  const comment = fieldReader(settings, topic, 'comment')
  return (element) => member('Labels', labels(element)) + member('Comment', comment.optional(element, toComment))
}
