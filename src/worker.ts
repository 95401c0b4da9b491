import type { RequestListener } from 'node:http'
import { hostname } from 'node:os'
import type { Logger } from './api/index.ts'
import { Cluster } from './cluster/cluster.ts'
import { ConnectorOffsets } from './cluster/connector-offsets.ts'
import { Connectors } from './cluster/connectors.ts'
import { DeclaredConnectors } from './cluster/declared-connectors.ts'
import { snapshotsOf } from './cluster/snapshot.ts'
import { hostAndPort } from './config/listeners.ts'
import type { Logging } from './config/logging.ts'
import { Metrics } from './metrics/metrics.ts'
import { Operations } from './operations/operations.ts'
import { buildApp } from './rest/app.ts'
import { type Listening, listen } from './rest/listen.ts'
import { aborted, deferred, unlessAborted } from './runtime/waiting.ts'
import type { Setup } from './setup.ts'

/** Runs a worker until the signal aborts, then drains it. Rejects if it cannot start or stay in its group. */
export async function runWorker({ planner, connection }: Setup, logging: Logging, signal: AbortSignal): Promise<void> {
  const { worker: config, registry } = planner
  const log = logging.logger('worker')
  const handler = deferred<RequestListener>()
  const servers: Listening[] = []
  let cluster: Cluster | undefined
  try {
    // The ports come first: one may be taken, and the worker's id holds one.
    for (const listener of config.listeners) {
      servers.push(
        await listen(
          listener,
          config.resolved,
          (...exchange) => void handler.promise.then((handle) => handle(...exchange)),
        ),
      )
    }
    const { 'rest.advertised.host.name': host, 'rest.advertised.port': port } = config.settings
    const first = servers[0]!
    const workerId = hostAndPort(
      host ?? (['', '0.0.0.0', '::'].includes(first.host) ? hostname() : first.host),
      port ?? first.port,
    )
    const client = { clientId: `connect-${workerId}`, log: logging.logger('kafka'), ...connection }
    cluster = new Cluster({ workerId, planner, logging, client })
    surviveStrayErrors(cluster, log)

    const connectors = new Connectors(cluster)
    const offsets = new ConnectorOffsets(cluster)
    const services = {
      config,
      registry,
      cluster,
      logging,
      log: logging.logger('rest'),
      connectors,
      offsets,
      operations: new Operations(cluster, connectors, offsets),
      metrics: new Metrics(snapshotsOf(cluster)),
    }
    const serving = buildApp(services).then((app) =>
      handler.resolve((request, response) => app.routing(request, response)),
    )
    await unlessAborted(Promise.all([serving, cluster.load(signal)]), signal)
    if (signal.aborted) return
    const folder = config.settings['connectors.path']
    if (folder) await new DeclaredConnectors(folder, cluster, connectors, logging.logger('cluster')).watch(signal)
    cluster.membership.once('view', () => log.info(`Ready at ${servers.map(({ url }) => url).join(' and ')}`))
    await Promise.race([cluster.membership.run(), aborted(signal)])
    log.info('Stopping')
  } finally {
    await Promise.all([...servers.map((server) => server.close()), cluster?.leave()])
    await cluster?.close()
  }
}

/** A plugin's stray error cannot be traced to its task, and is no reason to stop all the others. */
function surviveStrayErrors(cluster: Cluster, log: Logger): void {
  process.on('uncaughtException', (error) => {
    const tasks = [...cluster.reconciler.tasks.values()]
    log.error(tasks.reduce((text, task) => task.scrub(text), `Uncaught error: ${error?.stack ?? String(error)}`))
  })
}
