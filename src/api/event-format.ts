import type { Converted, ConverterContext, Incoming, Outgoing } from './converter.ts'
import type { Awaitable, Closeable, PluginContext } from './plugin.ts'
import type { Value } from './values.ts'

export interface EventReader extends Closeable {
  readEvent(bytes: Buffer | null, from: Incoming): Awaitable<Converted>
}

export interface EventWriter extends Closeable {
  writeEvent(value: Value, to: Outgoing): Awaitable<Buffer | null>
}

/** Chooses the reader and writer for a topic. It is asked on every record, so caching is its job. */
export interface EventFactory extends Closeable {
  getEventReader(topic: string): Awaitable<EventReader>
  getEventWriter(topic: string): Awaitable<EventWriter>
}

interface FormatDefinition<Context, Instance> {
  readonly name: string
  readonly aliases?: readonly string[]
  readonly version?: string
  readonly doc?: string
  open(context: Context): Awaitable<Instance>
}

export type EventReaderPlugin = FormatDefinition<PluginContext, EventReader> & { readonly kind: 'event-reader' }
export type EventWriterPlugin = FormatDefinition<PluginContext, EventWriter> & { readonly kind: 'event-writer' }
export type EventFactoryPlugin = FormatDefinition<ConverterContext, EventFactory> & { readonly kind: 'event-factory' }

export function defineEventReader(definition: FormatDefinition<PluginContext, EventReader>): EventReaderPlugin {
  return { ...definition, kind: 'event-reader' }
}

export function defineEventWriter(definition: FormatDefinition<PluginContext, EventWriter>): EventWriterPlugin {
  return { ...definition, kind: 'event-writer' }
}

export function defineEventFactory(definition: FormatDefinition<ConverterContext, EventFactory>): EventFactoryPlugin {
  return { ...definition, kind: 'event-factory' }
}
