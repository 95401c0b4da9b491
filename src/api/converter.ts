import type { EventFactory, EventReader, EventWriter } from './event-format.ts'
import type { Awaitable, Closeable, Definition, PluginContext } from './plugin.ts'
import type { ConnectRecord, Header, RawHeader } from './records.ts'
import type { Schema } from './schema.ts'
import type { SettingsDeclaration } from './settings.ts'
import type { Value } from './values.ts'

export interface Converted {
  readonly value: Value
  readonly schema?: Schema
  /** From a value converter: headers found in the value. They replace the record's headers of the same keys. */
  readonly headers?: readonly Header[]
}

/** The Kafka record that is being read. */
export interface Incoming {
  readonly topic: string
  readonly timestamp: number
  readonly headers: readonly RawHeader[]
}

/** The Kafka record that is being written. */
export interface Outgoing {
  readonly record: ConnectRecord
  /** Already converted. A key or value converter may add to them or remove some. */
  readonly headers: RawHeader[]
}

/**
 * Turns bytes into values and back. Return a promise only when there is something to wait for, and never for a header.
 * A RetriableError is retried; any other error refuses the record.
 */
export interface Converter extends Closeable {
  read(bytes: Buffer | null, from: Incoming): Awaitable<Converted>
  write(value: Value, schema: Schema | undefined, to: Outgoing): Awaitable<Buffer | null>
}

export interface ConverterContext extends PluginContext {
  readonly role: 'key' | 'value' | 'header'
  /** The full name of the event format plugin that a short name or alias stands for. */
  fullName(kind: 'event-reader' | 'event-writer', name: string): string
  /** Makes a new instance of an event format plugin, which the caller closes. */
  openReader(name: string): Promise<EventReader>
  openWriter(name: string): Promise<EventWriter>
  openFactory(name: string): Promise<EventFactory>
}

export interface ConverterPlugin<D extends SettingsDeclaration = SettingsDeclaration> extends Definition<
  D,
  ConverterContext,
  Converter
> {
  readonly kind: 'converter'
  /** What it can convert, if not all three. A config that asks for more is refused at validation. */
  readonly roles?: readonly ConverterContext['role'][]
}

export function defineConverter<const D extends SettingsDeclaration>(
  definition: Omit<ConverterPlugin<D>, 'kind'>,
): ConverterPlugin<D> {
  return { ...definition, kind: 'converter' }
}
