import { splitList } from '../../config/setting-value.ts'
import type { TopicSpec } from '../../kafka/index.ts'
import type { Checker } from './checker.ts'
import { topicGroupSettings } from './connector-settings.ts'

const MAX_PATTERNS = 500

/** How a source's topics are created, or undefined if its config leaves that to the broker. */
export function planTopicCreation(
  checker: Checker,
  names: readonly string[],
): ((topic: string) => TopicSpec) | undefined {
  if (!Object.keys(checker.config).some((key) => key.startsWith('topic.creation.'))) return undefined
  const lists = Object.entries(checker.config).filter(([key]) => /^topic\.creation\..*\.(?:in|ex)clude$/s.test(key))
  if (lists.flatMap(([, text]) => splitList(text)).length > MAX_PATTERNS) {
    checker.refuse('topic.creation.groups', `The topic.creation groups may have up to ${MAX_PATTERNS} patterns in all`)
    return undefined
  }
  const fallback = checker.read(topicGroupSettings, 'topic.creation.default.')
  const groups = names
    .filter((name) => name !== 'default')
    .map((name) => checker.read(topicGroupSettings, `topic.creation.${name}.`))
  return (name) => {
    const fits = (pattern: { matches(text: string): boolean }): boolean => pattern.matches(name)
    const group = groups.find(({ include, exclude }) => include?.some(fits) && !exclude?.some(fits)) ?? fallback
    const settings = [...fallback['<setting>'], ...group['<setting>']]
    return {
      name,
      partitions: group.partitions ?? fallback.partitions ?? -1,
      replicationFactor: group['replication.factor'] ?? fallback['replication.factor'] ?? -1,
      config: Object.fromEntries(settings.map(({ params, value }) => [params.setting!, value])),
    }
  }
}
