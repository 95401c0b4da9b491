import {
  type ConnectRecord,
  type Field,
  RecordError,
  type Schema,
  type Value,
  type ValueObject,
  errorMessage,
  getMember,
  setMember,
} from '../api/index.ts'
import type { Edits, Insert } from './edits.ts'
import type { Plan } from './plan.ts'
import { clash, requireFields, requireObject, withFields } from './structs.ts'

/** Plans a tree of edits. With `defaults`, null fields of the structs it passes through take their schemas' defaults. */
export function planEdits(edits: Edits, schema: Schema | undefined, defaults: boolean): Plan {
  if (edits.change) return planChange(edits, schema)
  if (schema === undefined) return planSchemaless(edits)
  if (schema.type !== 'array' || edits.path.length === 0) return planStruct(edits, schema, defaults)
  const item = planEdits(edits, schema.items, defaults)
  return withDefault(edits, { ...schema, items: item.schema }, (value, record) =>
    value === null ? null : (value as Value[]).map((element) => item.apply(element, record)),
  )
}

function planChange({ change, path }: Edits, schema: Schema | undefined): Plan {
  const named = (error: unknown): unknown =>
    path.length === 0 ? error : new RecordError(`Field ${path.join('.')}: ${errorMessage(error)}`)
  let plan: Plan
  try {
    plan = change!(schema)
  } catch (error) {
    throw named(error)
  }
  return {
    schema: plan.schema,
    apply(value) {
      try {
        return value === null ? null : plan.apply(value)
      } catch (error) {
        throw named(error)
      }
    },
  }
}

/** A default has to fit the new schema. There is no record to take inserted fields from, so then it goes. */
function withDefault(edits: Edits, schema: Schema, apply: Plan['apply']): Plan {
  const fallback = schema.default === undefined || edits.inserts() ? undefined : apply(schema.default)
  return { schema: { ...schema, default: fallback }, apply }
}

function reachesInside(edits: Edits | undefined): edits is Edits {
  return edits !== undefined && (edits.change !== undefined || edits.inner.size > 0)
}

interface Slot extends Field {
  /** The field's old name; undefined if it is new. */
  readonly from: string | undefined
  readonly fallback: Value
  readonly apply: Plan['apply'] | undefined
}

function planStruct(edits: Edits, schema: Schema, defaults: boolean): Plan {
  const fields = requireFields(schema, edits.path)
  const slots: Slot[] = []
  for (const { name, schema: old } of fields) {
    const member = edits.inner.get(name)
    if (!edits.keeps(member)) continue
    const plan = reachesInside(member) ? planEdits(member, old, defaults) : undefined
    const fallback = defaults ? (old.default ?? null) : null
    slots.push({ name: member?.rename ?? name, schema: plan?.schema ?? old, from: name, fallback, apply: plan?.apply })
  }
  for (const [name, member] of edits.inner) {
    if (!member.insert && (!member.inserts() || fields.some((field) => field.name === name))) continue
    const plan = member.insert ? planInsert(name, member.insert) : planStruct(member, { type: 'struct' }, defaults)
    slots.push({ name, schema: plan.schema!, from: undefined, fallback: {}, apply: plan.apply })
  }
  const changed = withFields(
    schema,
    slots.map(({ name, schema }) => ({ name, schema })),
  )
  return withDefault(edits, changed, (value, record) => {
    if (value === null) return null
    const struct = requireObject(value, edits.path)
    const result: ValueObject = {}
    for (const { name, from, fallback, apply } of slots) {
      const member = from === undefined ? fallback : (getMember(struct, from) ?? fallback)
      setMember(result, name, apply === undefined ? member : apply(member, record))
    }
    return result
  })
}

function planInsert(name: string, insert: Insert): Plan {
  return {
    schema: insert.schema,
    apply(_, record) {
      const value = insert.read(record!, true) ?? null
      if (value !== null || insert.schema.optional) return value
      throw new RecordError(`Field ${name} is required, but the record has nothing to put in it`)
    },
  }
}

function planSchemaless(edits: Edits): Plan {
  const members = [...edits.inner].map(([name, member]) => ({
    name,
    member,
    apply: reachesInside(member) ? planEdits(member, undefined, false).apply : undefined,
    creates: member.inserts(),
  }))
  const reshapes = edits.selective || members.some(({ member }) => member.drop || member.rename !== undefined)
  const steps = members.filter(({ member, apply }) => edits.keeps(member) && (apply || member.insert))

  const apply = (value: Value, record?: ConnectRecord): Value => {
    if (value === null) return null
    if (edits.path.length > 0 && Array.isArray(value)) return value.map((element) => apply(element, record))
    const object = requireObject(value, edits.path)
    const result = reshapes ? reshape(object, edits) : copy(object)
    for (const { name, member, apply: inside, creates } of steps) {
      const old = getMember(object, name)
      // As in Java, a missing field that is to be changed becomes null.
      if (old === undefined && !creates && !member.change) continue
      const next = member.insert ? member.insert.read(record!, false) : inside!(old ?? (creates ? {} : null), record)
      if (next !== undefined) setMember(result, member.rename ?? name, next)
    }
    return result
  }
  return { apply }
}

function copy(object: ValueObject): ValueObject {
  const result: ValueObject = {}
  for (const name in object) setMember(result, name, object[name]!)
  return result
}

function reshape(object: ValueObject, edits: Edits): ValueObject {
  const result: ValueObject = {}
  let renamed = false
  for (const from in object) {
    const member = edits.inner.get(from)
    if (!edits.keeps(member)) continue
    const name = member?.rename ?? from
    renamed ||= name !== from
    if (renamed && Object.hasOwn(result, name)) throw clash(name)
    setMember(result, name, object[from]!)
  }
  return result
}
