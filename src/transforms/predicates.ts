import { compileJavaRegex, definePredicate, defineTransform } from '../api/index.ts'
import { PACKAGE } from './define.ts'
import { perTopic } from './plan.ts'

export const filter = defineTransform({
  name: `${PACKAGE}.Filter`,
  doc: 'Drops every record that reaches it. Give it a predicate.',
  open: () => () => null,
})

export const topicNameMatches = definePredicate({
  name: `${PACKAGE}.predicates.TopicNameMatches`,
  doc: 'Holds if a regex matches the topic name.',
  settings: {
    pattern: { type: 'string', required: true, parse: compileJavaRegex, doc: 'Must match the whole topic name.' },
  },
  open({ pattern }) {
    const matches = perTopic((topic) => pattern.matches(topic))
    return (record) => matches(record.topic)
  },
})

export const hasHeaderKey = definePredicate({
  name: `${PACKAGE}.predicates.HasHeaderKey`,
  doc: 'Holds if the record has a header of this name.',
  settings: { name: { type: 'string', required: true, doc: "The header's name." } },
  open({ name }) {
    return (record) => record.headers.some((header) => header.key === name)
  },
})

export const recordIsTombstone = definePredicate({
  name: `${PACKAGE}.predicates.RecordIsTombstone`,
  doc: "Holds if the record's value is null.",
  open: () => (record) => record.value === null,
})
