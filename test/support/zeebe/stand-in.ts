import { createRequire } from 'node:module'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import grpc from '@grpc/grpc-js'
import { loadSync } from '@grpc/proto-loader'
import { Engine, type EngineOptions, type Request } from './engine.ts'
import { type Fault, Faults } from './faults.ts'
import type { Job, NewJob } from './jobs.ts'
import type { Message } from './messages.ts'
import { Refusal } from './refusal.ts'

export type { Fault, Job, Message, NewJob }

const UNARY = [
  'Topology',
  'PublishMessage',
  'CompleteJob',
  'FailJob',
  'UpdateJobTimeout',
  'DeployResource',
  'CreateProcessInstance',
  'CreateProcessInstanceWithResult',
] as const

export type Method = (typeof UNARY)[number] | 'ActivateJobs'

export interface StandInOptions extends EngineOptions {
  /** Default: any free port on loopback. */
  readonly port?: number
  /** Added to every call. */
  readonly latencyMs?: number
  /** PEM text. With `clientCa`, clients must show a certificate. */
  readonly tls?: { cert: string; key: string; clientCa?: string }
  /** Decides on each call's `authorization` header. */
  readonly authorize?: (header: string | undefined) => boolean
  /** Default 4 MB, as a gateway's. */
  readonly maxMessageBytes?: number
  /** Set to false under load, to keep no list of calls and messages. */
  readonly record?: boolean
}

interface SeenCall {
  readonly method: Method
  readonly request: Request
  readonly authorization: string | undefined
  /** By `performance.now()`. */
  readonly at: number
}

const proto = createRequire(import.meta.url).resolve('@camunda8/sdk/dist/proto/zeebe.proto')
const service = loadSync(proto, { longs: String, defaults: true })['gateway_protocol.Gateway'] as grpc.ServiceDefinition

export async function startZeebeStandIn(options: StandInOptions = {}): Promise<ZeebeStandIn> {
  const standIn = new ZeebeStandIn(options)
  await standIn.listen()
  return standIn
}

/** A stand-in for a Zeebe gateway and its brokers. It follows the gateway's documented behaviour, and is not Zeebe. */
export class ZeebeStandIn {
  /** Every message that was accepted, in order. */
  readonly messages: Message[] = []
  readonly engine: Engine
  port: number
  /** The most calls that were ever being answered at once, long polls aside. */
  peakInFlight = 0
  #inFlight = 0
  readonly #calls: SeenCall[] = []
  readonly #faults = new Faults()
  #server: grpc.Server | undefined

  constructor(private readonly options: StandInOptions) {
    this.port = options.port ?? 0
    this.engine = new Engine({
      ...options,
      onMessage: (message) => {
        if (options.record !== false) this.messages.push(message)
        options.onMessage?.(message)
      },
    })
  }

  get address(): string {
    return `127.0.0.1:${this.port}`
  }

  /** The connector settings that reach it. */
  get config(): Record<string, string> {
    return {
      'zeebe.client.gateway.address': this.address,
      'zeebe.client.security.plaintext': String(!this.options.tls),
    }
  }

  /** Makes a job without a process. The result shows the job's state from then on. */
  createJob(job: NewJob): Job {
    return this.engine.jobs.create(job)
  }

  /** Every call of a method so far, refused ones included. */
  calls(method: Method): SeenCall[] {
    return this.#calls.filter((call) => call.method === method)
  }

  /** Makes calls fail or stall, and returns the function that lifts the fault. */
  inject(method: Method, fault: Fault): () => void {
    return this.#faults.add(method, fault)
  }

  liftFaults(): void {
    this.#faults.liftAll()
  }

  /** Starts to listen; after `stopListening`, on the same port and with the same state. */
  async listen(): Promise<void> {
    const server = new grpc.Server({
      'grpc.max_receive_message_length': this.options.maxMessageBytes ?? 4 * 1024 * 1024,
      // Only with channelz does grpc-js know the connections that `stopListening` must drop.
      'grpc.enable_channelz': this.options.record === false ? 0 : 1,
    })
    const unary = UNARY.map((method) => [method, this.#unary(method)])
    server.addService(service, { ...Object.fromEntries(unary), ActivateJobs: this.#activateJobs })
    this.port = await promisify(server.bindAsync.bind(server))(this.address, credentials(this.options.tls))
    this.#server = server
  }

  /** Drops every connection, as a gateway that crashes. */
  stopListening(): void {
    this.#server?.forceShutdown()
    this.#server = undefined
  }

  async close(): Promise<void> {
    this.stopListening()
    this.liftFaults()
    // Calls that were stalled may still start a job's timer.
    await setTimeout()
    this.engine.close()
  }

  #unary(method: (typeof UNARY)[number]): grpc.handleUnaryCall<Request, unknown> {
    return (call, answer) => {
      this.peakInFlight = Math.max(this.peakInFlight, ++this.#inFlight)
      const end: typeof answer = (error, response) => {
        this.#inFlight--
        answer(error, response)
      }
      this.#handle(method, call, () => this.engine[method](call.request)).then((response) => end(null, response), end)
    }
  }

  readonly #activateJobs: grpc.handleServerStreamingCall<Request, unknown> = (call) => {
    const cancelled = new AbortController()
    call.on('cancelled', () => cancelled.abort('cancelled'))
    this.#handle('ActivateJobs', call, () => this.engine.ActivateJobs(call.request, cancelled.signal)).then(
      (responses) => {
        for (const response of responses as object[]) call.write(response)
        call.end()
      },
      (error) => call.emit('error', error),
    )
  }

  async #handle(
    method: Method,
    call: { request: Request; metadata: grpc.Metadata },
    run: () => unknown,
  ): Promise<unknown> {
    const { record, authorize, latencyMs } = this.options
    const { request } = call
    const authorization = call.metadata.get('authorization')[0] as string | undefined
    if (record !== false) this.#calls.push({ method, request, authorization, at: performance.now() })
    if (authorize?.(authorization) === false) throw new Refusal('UNAUTHENTICATED', 'Expected a valid bearer token')
    if (latencyMs) await setTimeout(latencyMs)
    return this.#faults.apply(method, request, run)
  }
}

function credentials(tls: StandInOptions['tls']): grpc.ServerCredentials {
  if (!tls) return grpc.ServerCredentials.createInsecure()
  const pair = { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) }
  return grpc.ServerCredentials.createSsl(tls.clientCa ? Buffer.from(tls.clientCa) : null, [pair], !!tls.clientCa)
}
