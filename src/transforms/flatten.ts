import {
  type Field,
  RecordError,
  type Schema,
  type Value,
  type ValueObject,
  getMember,
  isObject,
  setMember,
} from '../api/index.ts'
import { defineSided } from './define.ts'
import { type Plan, rebuild } from './plan.ts'
import { shapeKeeper } from './shapes.ts'
import { clash, requireFields, requireObject, required, withFields } from './structs.ts'

/** Every leaf repeats the names above it, so without a limit a small record could fill the memory. */
const MAX_NAME_LENGTH = 1000

type Join = (prefix: string, name: string) => string
type Fill = (value: Value, into: ValueObject) => void

export const flatten = defineSided({
  name: 'Flatten',
  doc: 'Lifts the fields of nested objects to the top, joining their names. Arrays stay as they are.',
  settings: { delimiter: { type: 'string', default: '.', keepBlank: true, doc: 'Goes between the names.' } },
  open({ delimiter }, side) {
    const join: Join = (prefix, name) => {
      if (prefix === '') return name
      const joined = prefix + delimiter + name
      if (joined.length <= MAX_NAME_LENGTH) return joined
      throw new RecordError(`A flattened name would be longer than ${MAX_NAME_LENGTH} characters`)
    }
    return rebuild(side, (schema) => (schema ? planStruct(schema, join) : planSchemaless(join)))
  },
})

function planSchemaless(join: Join): Plan {
  const keepShape = shapeKeeper()
  /** Gives the number of leaves. */
  const lift = (object: ValueObject, prefix: string, into: ValueObject, careful: boolean): number => {
    let count = 0
    for (const member in object) {
      const name = join(prefix, member)
      const value = object[member]!
      if (isObject(value)) {
        count += lift(value, name, into, careful)
        continue
      }
      if (careful && Object.hasOwn(into, name)) throw clash(name)
      setMember(into, name, value)
      count++
    }
    return count
  }
  return {
    apply(value) {
      const object = requireObject(value)
      const flat: ValueObject = {}
      // Counting is cheaper than looking each name up, which is left for when one has gone missing.
      if (lift(object, '', flat, false) !== Object.keys(flat).length) lift(object, '', {}, true)
      return keepShape(flat)
    },
  }
}

function planStruct(root: Schema, join: Join): Plan {
  const leaves: Field[] = []

  /** A leaf is optional if anything above it is, and inherits its part of a struct's default. */
  const planLevel = (struct: Schema, prefix: string): Fill => {
    const members = requireFields(struct).map(({ name: member, schema }) => {
      const name = join(prefix, member)
      const inherited = isObject(struct.default) ? getMember(struct.default, member) : undefined
      const optional = struct.optional || schema.optional
      const lifted = { ...schema, optional, default: schema.default ?? inherited ?? undefined }
      if (schema.type !== 'struct') leaves.push({ name, schema: lifted })
      const fill = schema.type === 'struct' ? planLevel(lifted, name) : undefined
      return { member, name, fallback: schema.default ?? null, fill }
    })
    return (value, into) => {
      const object = value === null ? undefined : requireObject(value)
      for (const { member, name, fallback, fill } of members) {
        const found = object === undefined ? null : (getMember(object, member) ?? fallback)
        if (fill) fill(found, into)
        else setMember(into, name, found)
      }
    }
  }

  const fill = planLevel(root, '')
  const keepShape = shapeKeeper()
  return required({
    schema: withFields(root, leaves),
    apply(value) {
      const flat: ValueObject = {}
      fill(value, flat)
      return keepShape(flat)
    },
  })
}
