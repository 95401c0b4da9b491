import { type Value, getMember } from '../../api/index.ts'
import * as scalars from '../scalars.ts'
import { type AvroType, type RecordType, isNullable, mapEntryOf, presentBranches, simpleName } from './avro-type.ts'
import { defaultValue } from './defaults.ts'
import { fits } from './fits.ts'
import { logicalTypeOf } from './logical.ts'
import { type Tap, writeExactLong, writeText } from './tap.ts'
import { integerTypeOf } from './to-connect.ts'

export type Write = (tap: Tap, value: Value) => void

/**
 * Compiles the writing of one datum.
 * @param keepNulls whether a null stays null where the Connect schema has a default
 */
export function datumWriter(root: AvroType, keepNulls: boolean): Write {
  const records = new Map<RecordType, Write>()

  function compile(type: AvroType, path: string): Write {
    const write = storedWriter(type, path)
    const encode = logicalTypeOf(type)?.encode
    const writeValue: Write = encode ? (tap, value) => write(tap, encode(value, path)) : write
    const [only] = presentBranches(type)
    const fallback =
      only && !(keepNulls && isNullable(type)) ? defaultValue(only, only.props['connect.default']) : undefined
    return fallback === undefined ? writeValue : (tap, value) => writeValue(tap, value ?? fallback)
  }

  function storedWriter(type: AvroType, path: string): Write {
    switch (type.kind) {
      case 'array':
        return arrayWriter(compile(type.items, `${path}[]`), mapEntryOf(type) !== undefined, path)
      case 'map':
        return mapWriter(compile(type.values, `${path}[]`), path)
      case 'union':
        return unionWriter(type.branches, path)
      case 'record':
        return records.get(type) ?? recordWriter(type, path)
      default:
        return scalarWriter(type, path)
    }
  }

  function unionWriter(branches: readonly AvroType[], path: string): Write {
    const writers = branches.map((branch) => compile(branch, path))
    const nullIndex = branches.findIndex(({ kind }) => kind === 'null')
    const onlyIndex = branches.length === 2 && nullIndex !== -1 ? 1 - nullIndex : undefined
    return (tap, value) => {
      const index = value === null ? nullIndex : (onlyIndex ?? branches.findIndex((branch) => fits(branch, value)))
      if (index === -1)
        throw scalars.mismatch(path, `one of ${branches.map(({ name, kind }) => name ?? kind).join(', ')}`, value)
      tap.writeLong(index)
      writers[index]!(tap, value)
    }
  }

  function recordWriter(type: RecordType, path: string): Write {
    const prefix = type === root ? '' : `${simpleName(type.name)}.`
    const names = new Set(type.fields.map(({ name }) => name))
    const fields: { name: string; write: Write; fallback: Value }[] = []
    const writeRecord: Write = (tap, value) => {
      const record = scalars.asObject(value, path)
      for (const { name, write, fallback } of fields) {
        const member = getMember(record, name)
        write(tap, member === undefined ? fallback : member)
      }
      for (const name in record) {
        if (names.has(name) || (record[name] ?? null) === null) continue
        throw scalars.refusal(prefix + name, 'is not in the Avro schema. Add it there, or drop it with ReplaceField')
      }
    }
    records.set(type, writeRecord)
    for (const { name, type: fieldType, default: json } of type.fields) {
      const fallback = keepNulls && isNullable(fieldType) ? null : (defaultValue(fieldType, json) ?? null)
      fields.push({ name, write: compile(fieldType, prefix + name), fallback })
    }
    return writeRecord
  }

  return compile(root, '')
}

function scalarWriter(type: AvroType, path: string): Write {
  switch (type.kind) {
    case 'boolean':
      return (tap, value) => tap.writeBoolean(scalars.asBoolean(value, path))
    case 'int':
    case 'long': {
      const integerType = integerTypeOf(type)
      return (tap, value) => writeExactLong(tap, scalars.asInteger(value, integerType, path))
    }
    case 'float':
      return (tap, value) => tap.writeFloat(scalars.asFloat(value, 'float32', path))
    case 'double':
      return (tap, value) => tap.writeDouble(scalars.asFloat(value, 'float64', path))
    case 'string':
      return (tap, value) => writeText(tap, scalars.asString(value, path))
    case 'bytes':
      return (tap, value) => tap.writeBytes(scalars.asBytes(value, path))
    case 'fixed':
      return (tap, value) => {
        const bytes = scalars.asBytes(value, path)
        if (bytes.length !== type.size) throw scalars.refusal(path, `must take ${type.size} bytes, not ${bytes.length}`)
        tap.writeFixed(bytes)
      }
    case 'enum':
      return (tap, value) => {
        const index = type.symbols.indexOf(scalars.asString(value, path))
        if (index === -1) throw scalars.refusal(path, `must be one of ${type.symbols.join(', ')}`)
        tap.writeLong(index)
      }
    default:
      return (_, value) => {
        if (value !== null) throw scalars.mismatch(path, 'null', value)
      }
  }
}

function arrayWriter(writeItem: Write, isMap: boolean, path: string): Write {
  return (tap, value) => {
    const items = isMap
      ? scalars.asEntries(value, path).map(([key, value]) => ({ key, value }))
      : scalars.asArray(value, path)
    if (items.length > 0) tap.writeLong(items.length)
    for (const item of items) writeItem(tap, item)
    tap.writeLong(0)
  }
}

function mapWriter(writeValue: Write, path: string): Write {
  const writeKey = scalarWriter({ kind: 'string', props: {} }, `${path}[key]`)
  return (tap, value) => {
    const entries = scalars.asEntries(value, path)
    if (entries.length > 0) tap.writeLong(entries.length)
    for (const [key, item] of entries) {
      writeKey(tap, key)
      writeValue(tap, item)
    }
    tap.writeLong(0)
  }
}
