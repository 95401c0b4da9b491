import type {} from '@fastify/swagger'
import type { Logger } from '../api/index.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { ConnectorOffsets } from '../cluster/connector-offsets.ts'
import type { Connectors } from '../cluster/connectors.ts'
import type { Logging } from '../config/logging.ts'
import type { WorkerConfig } from '../config/worker-config.ts'
import type { Metrics } from '../metrics/metrics.ts'
import type { Operations } from '../operations/operations.ts'
import type { Registry } from '../plugins/registry.ts'

/** What the routes work with. */
export interface Services {
  readonly config: WorkerConfig
  readonly registry: Registry
  readonly cluster: Cluster
  readonly connectors: Connectors
  readonly offsets: ConnectorOffsets
  readonly operations: Operations
  readonly metrics: Metrics
  readonly logging: Logging
  readonly log: Logger
}

export type Named = { Params: { name: string } }

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Needs no credentials, and is served while the worker starts. */
    open?: boolean
    /** Not a GET, but changes nothing. */
    harmless?: boolean
    /** Its body is a config, so numbers in it are read as text. */
    numbersAsText?: boolean
  }
  interface FastifyRequest {
    caller?: { readonly name: string; readonly readOnly: boolean }
  }
}
