import { RecordError, type Value, type ValueObject, errorKind, errorMessage, setMember } from '../../api/index.ts'
import { type GorseSettings, forTopic } from './settings.ts'
import { DEFAULT_NAMES, type Element, FIELDS, type Field, type Source, firstValue } from './sources.ts'

/** Reads one Gorse field of one topic, and names the setting when that goes wrong. */
export class FieldReader {
  readonly #index: number

  /** @param sources undefined for the default names */
  constructor(
    field: Field,
    readonly setting: string,
    readonly sources: readonly Source[] | undefined,
  ) {
    this.#index = FIELDS.indexOf(field)
  }

  get paths(): readonly string[] {
    return this.sources?.map((source) => source.text) ?? DEFAULT_NAMES[FIELDS[this.#index]!]
  }

  optional<T>(element: Element, convert: (value: Value) => T): T | undefined {
    const value = this.sources ? firstValue(this.sources, element) : element.defaults[this.#index]
    return value === undefined ? undefined : this.convert(value, convert)
  }

  convert<T>(value: Value, convert: (value: Value) => T): T {
    try {
      return convert(value)
    } catch (error) {
      throw errorKind(error) === 'record' ? this.refusal(errorMessage(error)) : error
    }
  }

  required<T>(element: Element, convert: (value: Value) => T): T {
    const value = this.optional(element, convert)
    if (value !== undefined) return value
    const wrapped = 'schema' in element.document && 'payload' in element.document
    const hint = wrapped ? '. It is wrapped in a schema envelope: use JsonConverter with schemas.enable=true' : ''
    throw this.refusal(`the record has no value there${hint}`)
  }

  refusal(reason: string): RecordError {
    return new RecordError(`${this.setting} (${this.paths.join(',')}): ${reason}`)
  }
}

export function fieldReader(settings: GorseSettings, topic: string, field: Field): FieldReader {
  const given = [...forTopic(settings['topic.<topic>.field.<field>'], topic), ...settings['field.<field>']]
  const match = given.find(({ params }) => params.field === field)
  return new FieldReader(field, match?.key ?? `field.${field}`, match?.value)
}

/** Reads the `labels` field, or composes labels if any `field.labels.<name>` applies to the topic. */
export function labelsReader(
  settings: GorseSettings,
  topic: string,
  convert: (labels: Value) => Value,
): (element: Element) => Value | undefined {
  const given = [...settings['field.labels.<name>'], ...forTopic(settings['topic.<topic>.field.labels.<name>'], topic)]
  if (given.length === 0) {
    const whole = fieldReader(settings, topic, 'labels')
    return (element) => whole.optional(element, convert)
  }
  const readers = new Map(given.map(({ key, params, value }) => [params.name!, new FieldReader('labels', key, value)]))
  return (element) => {
    let labels: ValueObject | undefined
    for (const [name, reader] of readers) {
      const label = reader.optional(element, convert)
      if (label !== undefined) setMember((labels ??= {}), name, label)
    }
    return labels
  }
}
