import { AsyncLocalStorage, createHook } from 'node:async_hooks'

interface Handle {
  hasRef?(): boolean
  _repeat?: number | null
}

const WATCHED: Record<string, string> = { Timeout: 'a timer', TCPWRAP: 'a socket', FSEVENTWRAP: 'a file watcher' }

/** Tracks the timers and sockets that code started through `inside` creates. */
export class Leaks {
  private readonly scope = new AsyncLocalStorage<true>()
  private readonly open = new Map<number, { type: string; handle: Handle }>()
  private readonly hook = createHook({
    init: (id, type, _, handle) => {
      if (type in WATCHED && this.scope.getStore()) this.open.set(id, { type, handle })
    },
    destroy: (id) => this.open.delete(id),
  }).enable()

  inside<T>(work: () => T): T {
    return this.scope.run(true, work)
  }

  /** A one-off timer that does not keep the process alive, as behind `AbortSignal.timeout`, is no leak. */
  found(): string[] {
    return [...this.open.values()]
      .filter(({ type, handle }) => type !== 'Timeout' || handle.hasRef?.() || handle._repeat)
      .map(({ type }) => WATCHED[type]!)
  }

  stop(): void {
    this.hook.disable()
    this.scope.disable()
  }
}
