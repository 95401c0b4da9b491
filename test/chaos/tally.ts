import { errorMessage } from '../../src/api/index.ts'
import { cleanUp } from '../support/cleanup.ts'

/** Prints each verdict, and at the end their count. */
export class Tally {
  private passed = 0
  failed = 0

  /** A check passes if nothing is wrong. */
  record(name: string, figures: string, wrong: readonly string[]): void {
    if (wrong.length === 0) this.passed++
    else this.failed++
    console.log(`${wrong.length === 0 ? 'ok  ' : 'FAIL'} ${name}${figures && `: ${figures}`}`)
    for (const line of wrong) console.log(`       ${line}`)
  }

  /** A run that breaks off is one failure. Whatever it started is stopped. */
  async run(name: string, work: () => Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.record(name, 'broke off', [(error as Error).stack ?? errorMessage(error)])
    }
    await cleanUp()
  }

  finish(): never {
    console.log(`chaos: ${this.passed} passed, ${this.failed} failed`)
    process.exit(this.failed === 0 && this.passed > 0 ? 0 : 1)
  }
}

/** The complaints whose condition holds. */
export function complaints(conditions: Record<string, boolean>): string[] {
  return Object.keys(conditions).filter((complaint) => conditions[complaint])
}
