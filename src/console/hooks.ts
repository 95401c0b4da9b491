import { createContext } from 'preact'
import { useContext, useEffect, useLayoutEffect, useState } from 'preact/hooks'
import type { Caller } from './api/types.ts'

export const POLL_MS = 3000
export const TYPING_MS = 250
const DEADLINE_MS = 30_000

export const CallerContext = createContext<Caller>({ name: null, role: 'read-only' })

export function useIsAdmin(): boolean {
  return useContext(CallerContext).role === 'admin'
}

export interface Loaded<T> {
  /** The last answer, which stays while the next is on its way or has failed. */
  readonly data?: T
  readonly error?: Error
  /** Whether `data` and `error` are about earlier inputs. */
  readonly stale: boolean
  refresh(this: void): void
  /** Shows an answer that came by another way, and drops any that is still under way. */
  put(this: void, data: T): void
}

interface Timing {
  /** Load again this long after each answer, while the tab is visible. */
  readonly everyMs?: number
  /** Wait for the inputs to rest this long. */
  readonly afterMs?: number
}

/** Loads whenever `inputs` changes. Only the newest call is heard, so answers never arrive out of order. */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T> | T,
  inputs: string,
  { everyMs, afterMs = 0 }: Timing = {},
): Loaded<T> {
  const [state, setState] = useState<{ data?: T; error?: Error; inputs?: string }>({})
  const [round, setRound] = useState(0)

  useEffect(() => {
    const ending = new AbortController()
    const { signal } = ending
    const later = (ms: number): number => setTimeout(() => void run(), ms)
    const run = async (): Promise<void> => {
      if (everyMs && document.hidden)
        return document.addEventListener('visibilitychange', () => void run(), { once: true, signal })
      const outcome = await settle(() => load(AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)])))
      if (signal.aborted) return
      setState(({ data }) => ({ data, ...outcome, inputs }))
      if (everyMs) timer = later(everyMs)
    }
    let timer = later(state.inputs === undefined ? 0 : afterMs)
    return () => {
      ending.abort()
      clearTimeout(timer)
    }
  }, [inputs, round])

  const refresh = (): void => setRound((count) => count + 1)
  const put = (data: T): void => {
    setState({ data, inputs })
    refresh()
  }
  return { ...state, stale: state.inputs !== inputs, refresh, put }
}

async function settle<T>(work: () => Promise<T> | T): Promise<{ data?: T; error?: Error }> {
  try {
    return { data: await work() }
  } catch (error) {
    return { error: error as Error }
  }
}

interface Action<T> {
  readonly busy: boolean
  readonly data?: T
  readonly error?: Error
  /** Does nothing while an earlier run is busy, so that a double click acts once. */
  run(this: void, work: () => Promise<T>): void
}

export function useAction<T = unknown>(): Action<T> {
  const [state, setState] = useState<{ busy: boolean; data?: T; error?: Error }>({ busy: false })
  const run = (work: () => Promise<T>): void => {
    if (state.busy) return
    setState({ busy: true })
    void settle(work).then((outcome) => setState({ busy: false, ...outcome }))
  }
  return { ...state, run }
}

export function useEvent(target: EventTarget, type: string, listener: (event: Event) => void): void {
  useLayoutEffect(() => {
    target.addEventListener(type, listener)
    return () => target.removeEventListener(type, listener)
  })
}
