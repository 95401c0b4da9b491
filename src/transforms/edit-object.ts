import { type ConnectRecord, type Value, type ValueObject, getMember, setMember } from '../api/index.ts'
import type { Edits } from './edits.ts'
import type { Plan } from './plan.ts'
import { shapeKeeper } from './shapes.ts'
import { clash, requireObject } from './structs.ts'

/** Sets one member of the copy. */
export interface Update {
  readonly from: string
  readonly to: string
  /** Undefined, in or out, stands for a member that is not there. */
  next(this: void, old: Value | undefined, record?: ConnectRecord): Value | undefined
}

/** Copies an object without the dropped members and under the new names, and then updates the copy. */
export function objectEditor(edits: Edits, updates: readonly Update[]): Plan['apply'] {
  const reshape = reshaper(edits)
  const keepShape = shapeKeeper()
  return (value, record, own) => {
    if (value === null) return null
    const object = requireObject(value, edits.path)
    const result = reshape ? reshape(object) : own ? object : copy(object)
    for (const { from, to, next } of updates) {
      const member = next(getMember(object, from), record)
      if (member !== undefined) setMember(result, to, member)
    }
    return keepShape(result)
  }
}

/** Not a spread, whose result is ten times slower to add members to. */
function copy(object: ValueObject): ValueObject {
  const result: ValueObject = {}
  for (const name in object) setMember(result, name, object[name]!)
  return result
}

/** Undefined if every member stays, under its name. */
function reshaper(edits: Edits): ((object: ValueObject) => ValueObject) | undefined {
  const members = [...edits.inner]
  const targets = members.flatMap(([, member]) => member.rename ?? [])
  if (!edits.selective && targets.length === 0 && !members.some(([, member]) => member.drop)) return undefined
  // The new name of each member that needs a closer look, or null to drop it.
  const special = new Map<string, string | null>()
  for (const name of [...edits.inner.keys(), ...targets, '__proto__']) {
    const member = edits.inner.get(name)
    special.set(name, edits.keeps(member) ? (member?.rename ?? name) : null)
  }
  return (object) => {
    const result: ValueObject = {}
    for (const from in object) {
      const name = special.get(from)
      if (name === undefined) {
        if (!edits.selective) result[from] = object[from]!
      } else if (name !== null) {
        if (Object.hasOwn(result, name)) throw clash(name)
        setMember(result, name, object[from]!)
      }
    }
    return result
  }
}
