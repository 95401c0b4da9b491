import type { ConverterPlugin } from './converter.ts'
import type { EventFactoryPlugin, EventReaderPlugin, EventWriterPlugin } from './event-format.ts'
import type { SinkPlugin } from './sink.ts'
import type { SourcePlugin } from './source.ts'
import type { PredicatePlugin, TransformPlugin } from './transform.ts'

export * from './backoff.ts'
export * from './converter.ts'
export * from './date-pattern.ts'
export * from './decimal.ts'
export * from './document.ts'
export * from './errors.ts'
export * from './event-format.ts'
export * from './field-path.ts'
export * from './java-regex.ts'
export * from './header-text.ts'
export * from './java-text.ts'
export * from './json.ts'
export * from './plugin.ts'
export * from './record-ref.ts'
export * from './records.ts'
export * from './schema.ts'
export * from './settings.ts'
export * from './sink.ts'
export * from './source.ts'
export * from './text.ts'
export * from './tls.ts'
export * from './transform.ts'
export * from './values.ts'

export type Plugin =
  | SinkPlugin
  | SourcePlugin
  | ConverterPlugin
  | TransformPlugin
  | PredicatePlugin
  | EventReaderPlugin
  | EventWriterPlugin
  | EventFactoryPlugin
