import type { Rig } from '../rig.ts'

export interface Stage {
  readonly rig: Rig
  /** Whether the machine has time to spare, so that deadlines may be judged. */
  readonly timed: boolean
  /** One of the first `count` integers, as the seed has it. */
  pick(this: void, count: number): number
  /** Adds a figure to the fault's line. */
  note(this: void, figure: string): void
  /** Fails the fault unless the condition holds. The schedule goes on. */
  require(this: void, holds: boolean, complaint: string): void
}

export interface Fault {
  readonly name: string
  /** Whether records may arrive twice. Even then, only those that were not yet committed may. */
  readonly repeats?: boolean
  /** The longest that a record should wait, on a machine with time to spare. */
  readonly gapMs?: number
  /** Does the harm and undoes it. */
  strike(stage: Stage): Promise<void>
}
