import type { FastifyInstance } from 'fastify'
import type { Services } from '../services.ts'
import { connectorRoutes } from './connectors.ts'
import { consoleRoutes } from './console.ts'
import { lifecycleRoutes } from './lifecycle.ts'
import { loggerRoutes } from './loggers.ts'
import { offsetRoutes } from './offsets.ts'
import { pluginRoutes } from './plugins.ts'
import { previewRoutes } from './preview.ts'
import { progressRoutes } from './progress.ts'
import { repairRoutes } from './repairs.ts'
import { taskRoutes } from './tasks.ts'
import { topicRoutes } from './topics.ts'
import { workerRoutes } from './worker.ts'

const RESOURCES = [
  workerRoutes,
  connectorRoutes,
  lifecycleRoutes,
  taskRoutes,
  topicRoutes,
  offsetRoutes,
  pluginRoutes,
  loggerRoutes,
  consoleRoutes,
  previewRoutes,
  progressRoutes,
  repairRoutes,
]

export function addRoutes(app: FastifyInstance, services: Services): void {
  for (const add of RESOURCES) add(app, services)
}
