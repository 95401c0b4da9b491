import { RecordError, compileDatePattern, compileJavaRegex } from '../api/index.ts'
import { PACKAGE, defineBuiltIn, reading } from './define.ts'
import { perTopic, withTopic } from './plan.ts'

/** Routers in a row could otherwise double a name until it fills the memory. */
const MAX_TOPIC_LENGTH = 1000

function bounded(topic: string): string {
  if (topic.length <= MAX_TOPIC_LENGTH) return topic
  throw new RecordError(`The new topic name would be longer than ${MAX_TOPIC_LENGTH} characters`)
}

export const regexRouter = defineBuiltIn({
  name: `${PACKAGE}.RegexRouter`,
  doc: 'Renames the topics that a regex matches.',
  settings: {
    regex: { type: 'string', required: true, parse: compileJavaRegex, doc: 'Must match the whole topic name.' },
    replacement: { type: 'string', required: true, keepBlank: true, doc: 'The new name. May hold $1 or ${name}.' },
  },
  open({ regex, replacement }) {
    reading('replacement', () => regex.replaceFirst('', replacement))
    const route = perTopic((topic) => (regex.matches(topic) ? bounded(regex.replaceFirst(topic, replacement)) : topic))
    return (record) => withTopic(record, route(record.topic))
  },
})

export const timestampRouter = defineBuiltIn({
  name: `${PACKAGE}.TimestampRouter`,
  doc: "Puts the record's timestamp into its topic name.",
  settings: {
    'topic.format': { type: 'string', default: '${topic}-${timestamp}', doc: 'The new name.' },
    'timestamp.format': {
      type: 'string',
      default: 'yyyyMMdd',
      parse: compileDatePattern,
      doc: 'The date pattern for ${timestamp}.',
    },
  },
  open({ 'topic.format': template, 'timestamp.format': pattern }) {
    const parts = template.split(/(\$\{(?:topic|timestamp)\})/)
    return (record) => {
      if (record.timestamp === undefined) throw new RecordError('The record has no timestamp to put in its topic name')
      const time = pattern.format(record.timestamp)
      let topic = ''
      for (const part of parts) topic += part === '${topic}' ? record.topic : part === '${timestamp}' ? time : part
      return withTopic(record, bounded(topic))
    }
  },
})
