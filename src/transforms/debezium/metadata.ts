import { type Schema, type Value, valueAtPath } from '../../api/index.ts'
import { planRead } from '../structs.ts'

/** One entry of `add.fields` or `add.headers`. */
export interface Metadata {
  /** The envelope's member that holds the field; undefined for the envelope itself. */
  readonly parent: string | undefined
  readonly field: string
  /** The new name, without the prefix. */
  readonly name: string
}

export interface MetadataRead {
  readonly name: string
  readonly schema?: Schema
  /** Undefined if the envelope has no such field. */
  read(this: void, envelope: Value): Value | undefined
}

const ENVELOPE_FIELDS = ['op', 'ts_ms', 'ts_us', 'ts_ns']
const TRANSACTION_FIELDS = ['id', 'total_order', 'data_collection_order']

export function parseMetadata(list: string): Metadata[] {
  const entries = list.split(',').filter((entry) => entry.trim() !== '')
  return entries.map((entry) => {
    const [, parent, field, name] =
      /^(?:([^.:]+)\.)?([^.:]+)(?::([^:]+))?$/.exec(entry)?.map((part) => part?.trim()) ?? []
    if (!field) throw new Error(`"${entry.trim()}" is not field, struct.field or field:name`)
    return { parent: parent ?? usualParent(field), field, name: name ?? (parent ? `${parent}_${field}` : field) }
  })
}

function usualParent(field: string): string | undefined {
  if (ENVELOPE_FIELDS.includes(field)) return undefined
  return TRANSACTION_FIELDS.includes(field) ? 'transaction' : 'source'
}

/** A field that its parent lacks is looked for in the envelope, where an earlier transform may have put it. */
export function planMetadata(list: readonly Metadata[], prefix: string, envelope: Schema | undefined): MetadataRead[] {
  return list.flatMap(({ parent, field, name: bare }): MetadataRead[] => {
    const name = prefix + bare
    const own = [field]
    const above = parent === undefined ? [] : [parent]
    if (envelope) {
      const plan = planRead([...above, field], envelope, false) ?? planRead(own, envelope, false)
      return plan ? [{ name, schema: { ...plan.schema!, optional: true, default: undefined }, read: plan.apply }] : []
    }
    const read = (value: Value): Value | undefined => {
      const holder = valueAtPath(value, above)
      const found = holder ? valueAtPath(holder, own) : holder
      return found === undefined ? valueAtPath(value, own) : found
    }
    return [{ name, read }]
  })
}
