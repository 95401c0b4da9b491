import type { Plugin } from '../api/index.ts'
import { cast } from './cast.ts'
import { extractNewRecordState } from './debezium/extract-new-record-state.ts'
import { extractField, hoistField, valueToKey } from './extract-and-wrap.ts'
import { flatten } from './flatten.ts'
import { dropHeaders, headerFrom, insertHeader } from './headers.ts'
import { insertField } from './insert-field.ts'
import { maskField } from './mask-field.ts'
import { filter, hasHeaderKey, recordIsTombstone, topicNameMatches } from './predicates.ts'
import { replaceField } from './replace-field.ts'
import { regexRouter, timestampRouter } from './routers.ts'
import { setSchemaMetadata } from './set-schema-metadata.ts'
import { timestampConverter } from './timestamp-converter.ts'

const plugins: Plugin[] = [
  ...cast,
  ...extractField,
  ...flatten,
  ...headerFrom,
  ...hoistField,
  ...insertField,
  ...maskField,
  ...replaceField,
  ...setSchemaMetadata,
  ...timestampConverter,
  dropHeaders,
  extractNewRecordState,
  filter,
  insertHeader,
  regexRouter,
  timestampRouter,
  valueToKey,
  hasHeaderKey,
  recordIsTombstone,
  topicNameMatches,
]

export default plugins
