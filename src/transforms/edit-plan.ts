import { type Field, RecordError, type Schema, type Value, errorMessage } from '../api/index.ts'
import { type Update, objectEditor } from './edit-object.ts'
import type { Edits, Insert } from './edits.ts'
import type { Plan } from './plan.ts'
import { requireFields, withFields } from './structs.ts'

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

function planStruct(edits: Edits, schema: Schema, defaults: boolean): Plan {
  const old = requireFields(schema, edits.path)
  const fields: Field[] = []
  const updates: Update[] = []
  for (const { name: from, schema: type } of old) {
    const member = edits.inner.get(from)
    if (!edits.keeps(member)) continue
    const to = member?.rename ?? from
    const plan = reachesInside(member) ? planEdits(member, type, defaults) : undefined
    const fallback = defaults ? (type.default ?? null) : null
    fields.push({ name: to, schema: plan?.schema ?? type })
    if (plan) updates.push({ from, to, next: (value, record) => plan.apply(value ?? fallback, record) })
    else if (fallback !== null) updates.push({ from, to, next: (value) => value ?? fallback })
  }
  for (const [name, member] of edits.inner) {
    if (!member.insert && (!member.inserts() || old.some((field) => field.name === name))) continue
    const plan = member.insert ? planInsert(name, member.insert) : planStruct(member, { type: 'struct' }, defaults)
    fields.push({ name, schema: plan.schema! })
    updates.push({ from: name, to: name, next: (_, record) => plan.apply({}, record) })
  }
  return withDefault(edits, withFields(schema, fields), objectEditor(edits, updates))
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
  const updates = [...edits.inner]
    .filter(([, member]) => edits.keeps(member) && (member.insert || reachesInside(member)))
    .map(([from, member]) => ({ from, to: member.rename ?? from, next: schemalessUpdate(member) }))
  const edit = objectEditor(edits, updates)
  if (edits.path.length === 0) return { apply: edit }
  const apply: Plan['apply'] = (value, record) =>
    Array.isArray(value) ? value.map((element) => apply(element, record)) : edit(value, record)
  return { apply }
}

function schemalessUpdate(edits: Edits): Update['next'] {
  const { insert } = edits
  if (insert) return (_, record) => insert.read(record!, false)
  const { apply } = planEdits(edits, undefined, false)
  // As in Java, a missing field that is to be changed becomes null.
  if (edits.change) return (value) => apply(value ?? null)
  if (edits.inserts()) return (value, record) => apply(value ?? {}, record)
  return (value) => (value === undefined ? undefined : apply(value))
}
