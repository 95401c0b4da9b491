import type { Request } from './engine.ts'
import { type Code, Refusal } from './refusal.ts'

export interface Fault {
  /** Answer with this status. */
  readonly code?: Code
  readonly message?: string
  /** Wait this long first; `Infinity` waits until the fault is lifted. */
  readonly delayMs?: number
  /** Carry the call out first, as when only the answer is late or lost. */
  readonly afterEffect?: boolean
  /** Affect only so many calls. Default: all, until lifted. */
  readonly times?: number
  readonly when?: (request: Request) => boolean
}

interface Armed extends Fault {
  readonly method: string
  readonly lifted: Promise<void>
  left: number
}

/** Makes chosen calls fail or stall. */
export class Faults {
  readonly #armed = new Map<Armed, () => void>()

  /** Returns the function that lifts the fault. */
  add(method: string, fault: Fault): () => void {
    let release: () => void
    const lifted = new Promise<void>((resolve) => (release = resolve))
    const armed = { ...fault, method, lifted, left: fault.times ?? Infinity }
    const lift = (): void => {
      this.#armed.delete(armed)
      release()
    }
    this.#armed.set(armed, lift)
    return lift
  }

  liftAll(): void {
    for (const lift of this.#armed.values()) lift()
  }

  /** Runs a call under the first fault that applies to it, if any. */
  apply(method: string, request: Request, carryOut: () => unknown): unknown {
    for (const fault of this.#armed.keys()) {
      if (fault.method !== method || fault.left === 0 || fault.when?.(request) === false) continue
      fault.left--
      return suffer(fault, carryOut)
    }
    return carryOut()
  }
}

async function suffer(
  { code, message, delayMs, afterEffect, lifted }: Armed,
  carryOut: () => unknown,
): Promise<unknown> {
  const result = afterEffect ? await carryOut() : undefined
  if (delayMs === Infinity) await lifted
  else if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs).unref())
  if (code) throw new Refusal(code, message ?? 'A fault that the test asked for')
  return afterEffect ? result : carryOut()
}
