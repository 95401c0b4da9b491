import { randomUUID } from 'node:crypto'
import { createRequire } from 'node:module'
import type { ZeebeGrpcClient } from '@camunda8/sdk/dist/zeebe/index.js'
import { type Step, writeBpmn } from './bpmn.ts'
import { startZeebeStandIn } from './stand-in.ts'

type Variables = Record<string, any>

/** A gateway that tests reach only through its own API, so that it can as well be a real one. */
export interface ZeebeTarget {
  /** The connector settings that reach it. */
  readonly config: Record<string, string>
  /** Camunda's own client. */
  readonly client: ZeebeGrpcClient
  /** Deploys a process of one service task, and gives its id. */
  deployTask(type: string, headers: Record<string, string>, retries?: number): Promise<string>
  /** Starts an instance, and resolves with its variables once it has ended. */
  run(bpmnProcessId: string, variables?: Variables): Promise<Variables>
  /** Starts an instance that waits for this message, buffered or yet to come, and resolves with its variables. */
  receive(name: string, correlationKey: string): Promise<Variables>
  /** Whether a repeat of this message is refused. If it is not, the probe itself expires at once. */
  isBuffered(message: { name: string; correlationKey: string; messageId: string }): Promise<boolean>
  close(): Promise<void>
}

const RESULT_TIMEOUT_MS = 45_000

/**
 * The gateway at `MILLRACE_TEST_ZEEBE` (`host:port`, or `grpcs://host:port` for TLS; no authentication), or else a new
 * stand-in. A real gateway keeps what tests leave in it, so use unique job types and message names.
 */
export async function openZeebeTarget(): Promise<ZeebeTarget> {
  const real = process.env.MILLRACE_TEST_ZEEBE?.trim()
  const standIn = real ? undefined : await startZeebeStandIn({ partitions: 5 })
  const address = real || standIn!.address
  const url = address.includes('://') ? address : `grpc://${address}`
  const client = sdkClient(url)

  async function deploy(step: Step): Promise<string> {
    const id = `millrace-${randomUUID()}`
    await client.deployResource({
      name: `${id}.bpmn`,
      process: Buffer.from(writeBpmn({ id, elementId: 'step', step })),
    })
    return id
  }

  async function run(bpmnProcessId: string, variables: Variables = {}): Promise<Variables> {
    const request = { bpmnProcessId, variables, requestTimeout: RESULT_TIMEOUT_MS }
    // The SDK cannot read back integers above 2^53, so those are left out.
    const names = Object.keys(variables).filter((name) => typeof variables[name] !== 'bigint')
    const fetchVariables = names.length < Object.keys(variables).length ? ['-', ...names] : undefined
    return (await client.createProcessInstanceWithResult({ ...request, fetchVariables })).variables as Variables
  }

  return {
    config: { 'zeebe.client.gateway.address': url },
    client,
    run,
    deployTask: (type, headers, retries = 3) => deploy({ kind: 'task', type, headers, retries }),
    async receive(name, correlationKey) {
      const id = await deploy({ kind: 'message', name, keyVariable: 'awaitedKey' })
      const { awaitedKey: _, ...variables } = await run(id, { awaitedKey: correlationKey })
      return variables
    },
    isBuffered: (message) =>
      client.publishMessage({ ...message, timeToLive: 0, variables: {} }).then(
        () => false,
        (error) => (error.code === 6 ? true : Promise.reject(error)),
      ),
    async close() {
      await client.close()
      await standIn?.close()
    },
  }
}

/** Camunda's own client for a `grpc://` or `grpcs://` address, without credentials or retries. */
function sdkClient(url: string): ZeebeGrpcClient {
  const { ZeebeGrpcClient: Client } = createRequire(import.meta.url)('@camunda8/sdk/dist/zeebe/index.js')
  return new Client({
    config: {
      ZEEBE_GRPC_ADDRESS: url,
      CAMUNDA_AUTH_STRATEGY: 'NONE',
      CAMUNDA_OAUTH_DISABLED: true,
      CAMUNDA_LOG_LEVEL: 'none',
      zeebeGrpcSettings: {
        // Timers of these lengths outlive the client.
        ZEEBE_GRPC_CLIENT_CONNECTION_TOLERANCE_MS: 10,
        ZEEBE_GRPC_CLIENT_INITIAL_CONNECTION_TOLERANCE_MS: 10,
        ZEEBE_GRPC_CLIENT_RETRY: false,
        ZEEBE_CLIENT_LOG_LEVEL: 'NONE',
      },
    },
  })
}
