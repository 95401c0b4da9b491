import { AsyncLocalStorage, createHook } from 'node:async_hooks'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'

interface Handle {
  hasRef?(): boolean
  _repeat?: number | null
}

const WATCHED: Record<string, string> = { Timeout: 'a timer', TCPWRAP: 'a socket', FSEVENTWRAP: 'a file watcher' }

const FETCH_CONNECTED = 'undici:client:connected'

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
  private readonly pooled = new Set<Handle | undefined>()
  private readonly onPooled = (message: unknown): void => {
    const handle = (message as { socket: { _handle?: Handle & { _parent?: Handle } } }).socket._handle
    // A TLS socket wraps the one that is tracked.
    this.pooled.add(handle?._parent ?? handle)
  }

  constructor() {
    subscribe(FETCH_CONNECTED, this.onPooled)
  }

  inside<T>(work: () => T): T {
    return this.scope.run(true, work)
  }

  /**
   * What does not keep the process alive and ends by itself is no leak: a one-off timer, as behind `AbortSignal.timeout`,
   * or an idle connection of `fetch`, which a plugin cannot close.
   */
  found(): string[] {
    return [...this.open.values()]
      .filter(
        ({ type, handle }) => handle.hasRef?.() || (type === 'Timeout' ? handle._repeat : !this.pooled.has(handle)),
      )
      .map(({ type }) => WATCHED[type]!)
  }

  stop(): void {
    unsubscribe(FETCH_CONNECTED, this.onPooled)
    this.hook.disable()
    this.scope.disable()
  }
}
