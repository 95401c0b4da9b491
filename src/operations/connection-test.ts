import { errorMessage } from '../api/index.ts'
import type { Plan } from '../runtime/plan/plan.ts'
import { unlessAborted } from '../runtime/waiting.ts'
import type { ConnectionTest } from './answers.ts'
import { type Host, Workbench } from './workbench.ts'

const PATIENCE_MS = 10_000

export async function testConnection(plan: Plan | undefined, host: Host): Promise<ConnectionTest> {
  if (!plan) return { status: 'untested', message: 'The config has errors' }
  const attempt = async (bench: Workbench): Promise<ConnectionTest> => {
    const connector = await bench.connector()
    if (!connector.test) return { status: 'untested', message: `${plan.connector.plugin.name} has no connection test` }
    const signal = AbortSignal.timeout(PATIENCE_MS)
    await unlessAborted(connector.test(signal), signal)
    if (signal.aborted) throw new Error(`There was no answer within ${PATIENCE_MS / 1000} s`)
    return { status: 'ok', message: 'The other side answered, and accepted the credentials' }
  }
  return Workbench.use(plan, host, attempt).catch((error: unknown) => ({
    status: 'failed',
    message: errorMessage(error),
  }))
}
