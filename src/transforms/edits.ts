import type { ConnectRecord, FieldPath, Schema, Value } from '../api/index.ts'
import type { Planner } from './plan.ts'

export interface Insert {
  readonly schema: Schema
  /** Undefined if the record has nothing to insert. */
  read(this: void, record: ConnectRecord, hasSchema: boolean): Value | undefined
}

/** What is to happen to one field, and to the fields inside it. The root stands for the whole key or value. */
export class Edits {
  readonly inner = new Map<string, Edits>()
  /** Plans a new value for this field. Its plan never sees null. */
  change?: Planner
  insert?: Insert
  rename?: string
  drop = false
  /** This field is asked for by name, or leads to one that is. */
  included = false
  /** Only the included fields inside this one stay. */
  selective = false

  constructor(readonly path: FieldPath = []) {}

  at(path: FieldPath): Edits {
    return path.reduce<Edits>((edits, name) => edits.member(name), this)
  }

  /** Keeps the fields at these paths, whole, and no others. */
  includeOnly(paths: readonly FieldPath[]): void {
    for (const path of paths) {
      for (const depth of path.keys()) {
        this.at(path.slice(0, depth)).selective = true
        this.at(path.slice(0, depth + 1)).included = true
      }
    }
    for (const path of paths) this.at(path).includeAll()
  }

  keeps(member: Edits | undefined): boolean {
    return member === undefined ? !this.selective : !member.drop && (member.included || !this.selective)
  }

  inserts(): boolean {
    return this.insert !== undefined || [...this.inner.values()].some((edits) => edits.inserts())
  }

  member(name: string): Edits {
    if (!this.inner.has(name)) this.inner.set(name, new Edits([...this.path, name]))
    return this.inner.get(name)!
  }

  includeAll(): void {
    this.selective = false
    for (const edits of this.inner.values()) edits.includeAll()
  }
}
