import type { Problem } from './api/index.ts'
import { type Connection, planClient } from './config/clients/index.ts'
import type { Config } from './config/settings.ts'
import { loadWorkerConfig } from './config/worker-config.ts'
import { loadPlugins } from './plugins/load.ts'
import { Planner } from './runtime/plan/planner.ts'

/** All that a worker reads before it connects to anything. */
export interface Setup {
  readonly planner: Planner
  readonly connection: Connection
  readonly secrets: readonly string[]
  /** The worker must not start if one of these is an error. */
  readonly problems: readonly Problem[]
}

export async function readSetup(file: string | undefined, defaults?: Config): Promise<Setup> {
  const config = await loadWorkerConfig(file, process.env, defaults)
  const { registry, failures } = await loadPlugins(config.settings['plugin.path'])
  const planner = new Planner(config, registry)
  const client = await planClient('worker', config.resolved)
  const all = [
    ...config.problems,
    ...failures.map((message) => ({ key: 'plugin.path', message, warning: true })),
    ...client.problems,
    ...(await planner.checkDefaults()),
  ]
  const problems = [...new Map(all.map((problem) => [problem.message, problem])).values()]
  return { planner, connection: client.options, secrets: [...config.secrets, ...client.secrets], problems }
}
