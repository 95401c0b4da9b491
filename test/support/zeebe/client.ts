import { jest } from '@jest/globals'
import type { Logger } from '../../../src/api/index.ts'
import { type Config, parseSettings } from '../../../src/config/settings.ts'
import { type Gateway, type GrpcError, openGateway } from '../../../src/connectors/zeebe/gateway/gateway.ts'
import { gatewaySettings } from '../../../src/connectors/zeebe/gateway/settings.ts'
import { onCleanUp } from '../cleanup.ts'
import { silentLog } from '../plugin.ts'
import { type StandInOptions, type ZeebeStandIn, startZeebeStandIn } from './stand-in.ts'

export const MESSAGE = { name: 'Paid', correlationKey: 'o-1', timeToLive: 0 }
export const POLL = { type: 'kafka', worker: 'test', timeout: 60_000, maxJobsToActivate: 10 }

/** A stand-in that is closed when the test file ends. */
export async function standIn(options?: StandInOptions): Promise<ZeebeStandIn> {
  const zeebe = await startZeebeStandIn(options)
  onCleanUp(() => zeebe.close())
  return zeebe
}

/** Millrace's own client, closed when the test file ends. */
export async function gatewayFor(config: Config, log: Logger = silentLog): Promise<Gateway> {
  const { settings, problems } = parseSettings(gatewaySettings, config)
  if (problems.length > 0) throw new Error(problems[0]!.message)
  const gateway = await openGateway(settings, { connector: 'test', log })
  onCleanUp(() => gateway.close())
  return gateway
}

/** Moves `performance.now()` on, but not the timers. */
export function clockAhead(ms: number): { mockRestore(): void } {
  const now = performance.now.bind(performance)
  return jest.spyOn(performance, 'now').mockImplementation(() => now() + ms)
}

export function failureOf(call: Promise<unknown>): Promise<GrpcError> {
  return call.then(
    () => Promise.reject(new Error('The call succeeded')),
    (error) => error,
  )
}
