import { type ChildProcess, fork } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import type { Identity } from '../../test/support/certificates.ts'
import { onCleanUp } from '../../test/support/cleanup.ts'
import type { Counts, Plan, Ports } from './plan.ts'

/** The process that stands in for Gorse and Zeebe. Emits `first` and `last` with the counts of the pass. */
export class Target extends EventEmitter<Record<'first' | 'last' | 'counts', [Counts]>> {
  private constructor(
    private readonly child: ChildProcess,
    readonly ports: Ports,
  ) {
    super()
    child.on('message', ([event, counts]: ['first', Counts]) => this.emit(event, counts))
  }

  static async start(tls?: Identity): Promise<Target> {
    const args = tls ? [tls.cert, tls.key] : []
    const child = fork(new URL('main.ts', import.meta.url), args, {
      execArgv: ['--import', import.meta.resolve('tsx')],
    })
    onCleanUp(() => child.kill())
    const [[, ports]] = (await once(child, 'message')) as [[string, Ports]]
    return new Target(child, ports)
  }

  get pid(): number {
    return this.child.pid!
  }

  /** With a plan, begins a new pass. */
  async counts(plan?: Plan): Promise<Counts> {
    this.child.send({ plan })
    return (await once(this, 'counts'))[0] as Counts
  }
}
