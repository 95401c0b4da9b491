import { setMaxListeners } from 'node:events'
import type { Source, SourceRun, TaskContext } from '../../../api/index.ts'
import { openGateway } from '../gateway/gateway.ts'
import { Delivery } from './delivery.ts'
import { Poller } from './poller.ts'
import type { SourceSettings } from './settings.ts'

export async function openSource(settings: SourceSettings, context: TaskContext): Promise<Source> {
  const gateway = await openGateway(settings, context)
  const delivery = new Delivery(gateway, settings, context)
  let stopRun: (() => void) | undefined

  async function run({ send, ready, offsets, stalled, signal }: SourceRun): Promise<void> {
    if (signal.aborted) return
    const stopping = new AbortController()
    setMaxListeners(0, stopping.signal)
    stopRun = () => stopping.abort()
    signal.addEventListener('abort', stopRun, { signal: stopping.signal })
    let failure: unknown
    const fail = (error: unknown): void => {
      failure ??= error
      stopping.abort()
    }
    const shared = { send, ready, offsets, stalled, signal: stopping.signal }
    const pollers = settings['job.types'].map((type) => new Poller(type, settings, gateway, delivery, shared, fail))
    await Promise.all(pollers.map((poller) => poller.serve()))
    if (failure !== undefined) throw failure
  }

  function close(): void {
    stopRun?.()
    delivery.close()
    gateway.close()
  }

  return { run, close, test: (signal) => gateway.topology(signal) }
}
