import { LRUCache } from 'lru-cache'
import { type Converted, RecordError, type Schema, type Value, isObject, stringifyJson } from '../../api/index.ts'
import { type PayloadReader, payloadReader } from './payload-reader.ts'
import { readJson } from './read-json.ts'
import { schemaFromJson } from './schema-json.ts'

/** The most schema text that one converter remembers. */
const CACHE_CHARACTERS = 4_000_000
const CLOSING_BRACE = 0x7d

interface Known {
  readonly schema: Schema | undefined
  readonly read: PayloadReader
  /** An envelope of this schema up to its payload, as Java writes it. */
  readonly opening: Buffer
}

interface EnvelopeOptions {
  readonly parse: (bytes: Buffer) => Value
  readonly useDefaults: boolean
  readonly cacheSize: number
  /** The key that turns envelopes off, for the error message. */
  readonly setting: string
}

/** Reads `{"schema":…,"payload":…}`. A run of records with one schema has only its payloads parsed. */
export function envelopeReader(options: EnvelopeOptions): (bytes: Buffer) => Converted {
  const { parse, useDefaults, cacheSize, setting } = options
  const cache = new LRUCache<string, Known>({
    max: cacheSize,
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (_, text) => text.length,
  })
  let last: Known | undefined

  function learn(json: Value): Known {
    const text = stringifyJson(json)
    let known = cache.get(text)
    if (known) return known
    const schema = json === null ? undefined : schemaFromJson(json)
    const read: PayloadReader = schema ? payloadReader(schema, useDefaults) : (payload) => payload ?? null
    cache.set(text, (known = { schema, read, opening: Buffer.from(`{"schema":${text},"payload":`) }))
    return known
  }

  return (bytes) => {
    let payload = last && payloadAfter(last.opening, bytes)
    if (payload === undefined) {
      const envelope = parse(bytes)
      if (!isEnvelope(envelope)) throw notAnEnvelope(setting)
      last = learn(envelope.schema)
      payload = envelope.payload
    }
    return { value: last!.read(payload), schema: last!.schema }
  }
}

/** The payload, if the bytes are the opening, one JSON value and a closing brace. */
function payloadAfter(opening: Buffer, bytes: Buffer): Value | undefined {
  if (bytes.length <= opening.length || bytes.at(-1) !== CLOSING_BRACE) return undefined
  if (opening.compare(bytes, 0, opening.length) !== 0) return undefined
  try {
    return readJson(bytes.subarray(opening.length, -1))
  } catch {
    // Parsing the whole envelope gives the right message.
    return undefined
  }
}

function isEnvelope(json: Value): json is { schema: Value; payload: Value } {
  return isObject(json) && json.schema !== undefined && json.payload !== undefined && Object.keys(json).length === 2
}

function notAnEnvelope(setting: string): RecordError {
  // It starts as Java's message does, because people search for that text.
  return new RecordError(
    `JsonConverter with schemas.enable requires "schema" and "payload" fields and no others. For plain JSON, set ${setting}=false`,
  )
}
