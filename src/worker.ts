import type { RequestListener } from 'node:http'
import { hostname } from 'node:os'
import type { FastifyInstance } from 'fastify'
import type { Logger } from './api/index.ts'
import { Cluster } from './cluster/cluster.ts'
import { ConnectorOffsets } from './cluster/connector-offsets.ts'
import { Connectors } from './cluster/connectors.ts'
import { DeclaredConnectors } from './cluster/declared-connectors.ts'
import { snapshotsOf } from './cluster/snapshot.ts'
import { hostAndPort } from './config/listeners.ts'
import type { Logging } from './config/logging.ts'
import type { WorkerSettings } from './config/worker-settings.ts'
import { Metrics } from './metrics/metrics.ts'
import { Operations } from './operations/operations.ts'
import { buildApp } from './rest/app.ts'
import { type Listening, listen } from './rest/listen.ts'
import type { Services } from './rest/services.ts'
import { aborted, deferred, unlessAborted } from './runtime/waiting.ts'
import type { Setup } from './setup.ts'

/** Runs a worker until the signal aborts, then drains it. Rejects if it cannot start or stay in its group. */
export async function runWorker({ planner, connection }: Setup, logging: Logging, signal: AbortSignal): Promise<void> {
  const { worker: config } = planner
  const log = logging.logger('worker')
  const app = deferred<FastifyInstance>()
  const handler: RequestListener = (request, response) =>
    void app.promise.then((built) => built.routing(request, response))
  const servers: Listening[] = []
  let cluster: Cluster | undefined
  try {
    // The ports come first: one may be taken, and the worker's id holds one.
    for (const listener of config.listeners) servers.push(await listen(listener, config.resolved, handler))
    const workerId = workerIdOf(config.settings, servers[0]!)
    const client = { clientId: `connect-${workerId}`, log: logging.logger('kafka'), ...connection }
    cluster = new Cluster({ workerId, planner, logging, client })
    surviveStrayErrors(cluster, log)
    const services = servicesOf(cluster)
    await unlessAborted(Promise.all([buildApp(services).then(app.resolve), cluster.load(signal)]), signal)
    if (signal.aborted) return
    await followConnectorFiles(services, signal)
    cluster.membership.once('view', () => log.info(`Ready at ${servers.map(({ url }) => url).join(' and ')}`))
    await Promise.race([cluster.membership.run(), aborted(signal)])
    log.info('Stopping')
  } finally {
    await Promise.all([...servers.map((server) => server.close()), cluster?.leave()])
    await cluster?.close()
  }
}

function workerIdOf(settings: WorkerSettings, { host, port }: Listening): string {
  const ownHost = ['', '0.0.0.0', '::'].includes(host) ? hostname() : host
  return hostAndPort(settings['rest.advertised.host.name'] ?? ownHost, settings['rest.advertised.port'] ?? port)
}

function servicesOf(cluster: Cluster): Services {
  const { planner, logging } = cluster.options
  const connectors = new Connectors(cluster)
  const offsets = new ConnectorOffsets(cluster)
  return {
    config: planner.worker,
    registry: planner.registry,
    cluster,
    logging,
    log: logging.logger('rest'),
    connectors,
    offsets,
    operations: new Operations(cluster, connectors, offsets),
    metrics: new Metrics(snapshotsOf(cluster)),
  }
}

async function followConnectorFiles(
  { config, cluster, connectors, logging }: Services,
  signal: AbortSignal,
): Promise<void> {
  const folder = config.settings['connectors.path']
  if (folder) await new DeclaredConnectors(folder, cluster, connectors, logging.logger('cluster')).watch(signal)
}

/** A plugin's stray error cannot be traced to its task, and is no reason to stop all the others. */
function surviveStrayErrors(cluster: Cluster, log: Logger): void {
  process.on('uncaughtException', (error) => {
    const tasks = [...cluster.reconciler.tasks.values()]
    log.error(tasks.reduce((text, task) => task.scrub(text), `Uncaught error: ${error?.stack ?? String(error)}`))
  })
}
