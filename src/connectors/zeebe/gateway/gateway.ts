import type { OutgoingHttpHeaders } from 'node:http2'
import { createSecureContext } from 'node:tls'
import { type PluginContext, loadTls } from '../../../api/index.ts'
import { Channel } from './channel.ts'
import { endpointOf, tokenUrlOf } from './endpoint.ts'
import { type Failure, GrpcError, type Method } from './errors.ts'
import {
  type ActivateJobsRequest,
  type ActivatedJob,
  type FailJobRequest,
  type Int64,
  type PublishMessageRequest,
  decodeJobs,
  encodeRequest,
  toLong,
} from './protocol.ts'
import type { GatewaySettings } from './settings.ts'
import { openTokenServer } from './token-server.ts'
import { Tokens } from './tokens.ts'

export { GrpcError } from './errors.ts'
export type { ActivatedJob, Int64, PublishMessageRequest } from './protocol.ts'

/** A gateway ends a poll itself, so the client gives up only this long after it should have. */
const POLL_GRACE_MS = 10_000

/** Connects on the first call. */
export async function openGateway(settings: GatewaySettings, context: PluginContext): Promise<Gateway> {
  const endpoint = endpointOf(settings)
  const tls = await loadTls({
    ca: settings['zeebe.client.security.certpath'],
    cert: settings['zeebe.client.security.clientCert'],
    key: settings['zeebe.client.security.clientKey'],
  })
  const channel = new Channel({
    ...endpoint,
    secureContext: endpoint.tls ? createSecureContext(tls) : undefined,
    servername: settings['zeebe.client.overrideauthority'],
  })
  const clientId = settings['zeebe.client.cloud.clientId']
  if (clientId === undefined) return new Gateway(settings, channel)
  const server = openTokenServer({
    url: tokenUrlOf(settings)!,
    clientId,
    clientSecret: settings['zeebe.client.cloud.clientSecret']!,
    audience: settings['zeebe.client.cloud.token.audience'] ?? endpoint.host,
    scope: settings['zeebe.client.cloud.token.scope'],
    timeoutMs: settings['zeebe.client.requestTimeout'],
    tls,
  })
  return new Gateway(settings, channel, new Tokens(server, context.log))
}

/** Each call is one attempt with a deadline, and rejects with a GrpcError. Retrying is the caller's business. */
export class Gateway {
  readonly #address: string
  readonly #timeoutMs: number
  readonly #tenantId: string

  constructor(
    settings: GatewaySettings,
    private readonly channel: Channel,
    private readonly tokens?: Tokens,
  ) {
    const { host, port } = endpointOf(settings)
    this.#address = `${host}:${port}`
    this.#timeoutMs = settings['zeebe.client.requestTimeout']
    this.#tenantId = settings['zeebe.client.tenantId'] ?? '<default>'
  }

  /** Changes nothing, so it shows whether the address and the credentials work. */
  topology(signal?: AbortSignal): Promise<void> {
    return this.#call('Topology', {}, signal)
  }

  publishMessage(request: PublishMessageRequest, signal?: AbortSignal): Promise<void> {
    const { name, correlationKey, timeToLive, messageId, variables, tenantId = this.#tenantId } = request
    const message = { name, correlationKey, timeToLive: toLong(timeToLive), messageId, variables, tenantId }
    return this.#call('PublishMessage', message, signal)
  }

  /** One long poll. Jobs are passed on as they arrive, so none is lost to a fault later in the same answer. */
  activateJobs(
    request: ActivateJobsRequest,
    onJobs: (jobs: ActivatedJob[]) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    const tenantIds = request.tenantIds ?? [this.#tenantId]
    const poll = { ...request, tenantIds, requestTimeout: request.noWait ? -1 : this.#timeoutMs }
    return this.#call('ActivateJobs', poll, signal, (message) => onJobs(decodeJobs(message)))
  }

  completeJob(jobKey: Int64, signal?: AbortSignal): Promise<void> {
    return this.#call('CompleteJob', { jobKey: toLong(jobKey) }, signal)
  }

  failJob(request: FailJobRequest, signal?: AbortSignal): Promise<void> {
    return this.#call('FailJob', { ...request, jobKey: toLong(request.jobKey) }, signal)
  }

  /** Moves the job's deadline to `timeout` milliseconds from now. Needs Zeebe 8.4. */
  updateJobTimeout(jobKey: Int64, timeout: number, signal?: AbortSignal): Promise<void> {
    return this.#call('UpdateJobTimeout', { jobKey: toLong(jobKey), timeout }, signal)
  }

  /** Calls in flight, and any later ones, reject with CANCELLED. */
  close(): void {
    this.channel.close()
    this.tokens?.close()
  }

  #call(method: Method, request: object, signal?: AbortSignal, onMessage?: (message: Buffer) => void): Promise<void> {
    const body = encodeRequest(method, request)
    const timeoutMs = this.#timeoutMs + (method === 'ActivateJobs' ? POLL_GRACE_MS : 0)
    return new Promise((resolve, reject) => {
      const settle = (failure?: Failure): void =>
        failure ? reject(new GrpcError(method, this.#address, failure)) : resolve()
      const attempt = (authorization: string | undefined, done: typeof settle): void => {
        const headers = requestHeaders(method, timeoutMs, authorization)
        this.channel.start({ headers, body, timeoutMs, signal, onMessage, done })
      }
      if (this.tokens) this.tokens.authorize(attempt, signal, settle)
      else attempt(undefined, settle)
    })
  }
}

function requestHeaders(method: Method, timeoutMs: number, authorization: string | undefined): OutgoingHttpHeaders {
  return {
    ':method': 'POST',
    ':path': `/gateway_protocol.Gateway/${method}`,
    'content-type': 'application/grpc',
    te: 'trailers',
    'grpc-timeout': `${timeoutMs}m`,
    authorization,
  }
}
