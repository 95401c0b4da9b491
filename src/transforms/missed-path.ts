import { type FieldPath, RecordError, type Value, getMember, isObject } from '../api/index.ts'
import type { Planner } from './plan.ts'

/**
 * Under V1, `card.number` is one name. A transform that is meant to hide that nested field would find nothing and let
 * it through, so such a record is refused.
 */
export function refuseMissedPaths(paths: readonly FieldPath[], syntax: string, planner: Planner): Planner {
  const dotted = syntax === 'V1' ? paths.flat().filter((name) => name.includes('.')) : []
  if (dotted.length === 0) return planner
  const suspects = dotted.map((name) => ({ name, steps: name.split('.') }))
  return (schema) => {
    const plan = planner(schema)
    return {
      schema: plan.schema,
      apply(value, record, own) {
        const missed = suspects.find(({ name, steps }) => holds(value, steps, 0) && !holds(value, [name], 0))
        if (!missed) return plan.apply(value, record, own)
        throw new RecordError(`${missed.name} is a nested field here. Set field.syntax.version=V2 to reach it`)
      },
    }
  }
}

function holds(value: Value | undefined, path: FieldPath, depth: number): boolean {
  if (depth === path.length) return value !== undefined
  if (Array.isArray(value)) return value.some((element) => holds(element, path, depth))
  return isObject(value) && holds(getMember(value, path[depth]!), path, depth + 1)
}
