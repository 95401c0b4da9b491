import {
  type Field,
  type FieldPath,
  RecordError,
  type Schema,
  type Value,
  type ValueObject,
  getMember,
  isMap,
  isObject,
  kindOf,
} from '../api/index.ts'
import type { Plan } from './plan.ts'

function placeOf(path: FieldPath): string {
  return path.length === 0 ? '' : ` in field ${path.join('.')}`
}

export function requireObject(value: Value, path: FieldPath = []): ValueObject {
  if (isObject(value)) return value
  const found = isMap(value) ? 'a map whose keys are not text' : kindOf(value)
  const hint = path.length === 0 && typeof value === 'string' ? '. To read JSON as fields, use JsonConverter' : ''
  throw new RecordError(`Expected an object${placeOf(path)}, but found ${found}${hint}`)
}

export function requireFields(schema: Schema, path: FieldPath = []): readonly Field[] {
  if (schema.type === 'struct') return schema.fields ?? []
  throw new RecordError(`Expected a struct${placeOf(path)}, but its schema says ${schema.type}`)
}

export function clash(name: string): RecordError {
  return new RecordError(`Two fields would be named ${name}`)
}

export function withFields(schema: Schema, fields: readonly Field[]): Schema {
  const names = new Set<string>()
  for (const { name } of fields) {
    if (names.has(name)) throw clash(name)
    names.add(name)
  }
  return { ...schema, fields }
}

/** Java's transforms that add or remove fields make the outermost struct required, and registered schemas depend on it. */
export function required({ schema, apply }: Plan): Plan {
  return { schema: schema && { ...schema, optional: false, default: undefined }, apply }
}

/** Plans the reading of one field; undefined if the schema lacks it. A value that lacks it gives null. */
export function planRead(path: FieldPath, root: Schema | undefined, defaults: boolean): Plan | undefined {
  let schema = root
  const steps: { name: string; parent: FieldPath; fallback: Value }[] = []
  for (const [depth, name] of path.entries()) {
    const parent = path.slice(0, depth)
    schema = schema && requireFields(schema, parent).find((field) => field.name === name)?.schema
    if (root && !schema) return undefined
    // As in Java, a struct on the way always takes its default.
    steps.push({ name, parent, fallback: defaults || depth < path.length - 1 ? (schema?.default ?? null) : null })
  }
  return {
    schema,
    apply(value) {
      let found = value
      for (const { name, parent, fallback } of steps) {
        if (found === null) break
        found = getMember(requireObject(found, parent), name) ?? fallback
      }
      return found
    },
  }
}

export function planRequiredRead(path: FieldPath, root: Schema | undefined, defaults: boolean): Plan {
  const plan = planRead(path, root, defaults)
  if (!plan) throw new RecordError(`The schema has no field ${path.join('.')}`)
  return plan
}
