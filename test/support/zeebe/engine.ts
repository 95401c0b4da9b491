import { type Job, Jobs } from './jobs.ts'
import { Keys } from './keys.ts'
import { type Message, Messages } from './messages.ts'
import { type Instance, Processes } from './processes.ts'
import { Refusal } from './refusal.ts'
import { checkVariables, pickVariables } from './variables.ts'

/** A decoded request, with every 64-bit integer as text. */
export type Request = Record<string, any>

export interface EngineOptions {
  /** Default 3. Keys pass 2^53 from partition 4 on. */
  readonly partitions?: number
  /** Turns multi-tenancy on, with these tenants. */
  readonly tenants?: readonly string[]
  /** Called for each message that is accepted. */
  readonly onMessage?: (message: Message) => void
}

const DEFAULT_TENANT = '<default>'
const DEFAULT_POLL_MS = 10_000

/** What each call of the gateway does, apart from the wire. The method names are those of the service. */
export class Engine {
  readonly #keys: Keys
  readonly jobs: Jobs
  readonly messages = new Messages()
  readonly #processes: Processes

  constructor(private readonly options: EngineOptions) {
    this.#keys = new Keys(options.partitions ?? 3)
    this.jobs = new Jobs(this.#keys)
    this.#processes = new Processes(this.#keys, this.jobs, this.messages)
  }

  Topology(): object {
    const { partitions: partitionsCount } = this.#keys
    const partitions = Array.from({ length: partitionsCount }, (_, index) => ({ partitionId: index + 1 }))
    const brokers = [{ host: '127.0.0.1', port: 26501, partitions, version: '8.8.0' }]
    return { brokers, clusterSize: 1, partitionsCount, replicationFactor: 1, gatewayVersion: '8.8.0' }
  }

  PublishMessage({ name, correlationKey, messageId, timeToLive, variables, tenantId: tenant }: Request): object {
    const tenantId = this.#tenant(tenant)
    checkVariables(variables)
    const message = { name, correlationKey, messageId, timeToLive: Number(timeToLive), variables, tenantId }
    this.messages.publish(message)
    this.options.onMessage?.(message)
    return { key: this.#keys.next(1), tenantId }
  }

  /** Gives one response for each partition that had jobs. */
  async ActivateJobs(request: Request, cancelled: AbortSignal): Promise<object[]> {
    const { type, worker, maxJobsToActivate: max, fetchVariable } = request
    const timeout = Number(request.timeout)
    if (!type.trim() || !worker.trim() || timeout < 1 || max < 1) {
      throw new Refusal('INVALID_ARGUMENT', 'Expected a type, a worker, a timeout and a number of jobs above zero')
    }
    const tenantIds = (request.tenantIds.length > 0 ? request.tenantIds : ['']).map((id: string) => this.#tenant(id))
    const take = (): Job[] => (cancelled.aborted ? [] : this.jobs.activate({ type, worker, timeout, max, tenantIds }))
    const waitMs = Number(request.requestTimeout) || DEFAULT_POLL_MS
    let jobs = take()
    if (jobs.length === 0 && waitMs > 0 && !cancelled.aborted) jobs = await this.#poll(type, take, waitMs, cancelled)
    return [...new Set(jobs.map((job) => job.partition))].map((partition) => ({
      jobs: jobs.filter((job) => job.partition === partition).map((job) => activated(job, fetchVariable)),
    }))
  }

  CompleteJob({ jobKey, variables }: Request): object {
    this.jobs.complete(jobKey, checkVariables(variables))
    return {}
  }

  FailJob({ jobKey, retries, errorMessage, retryBackOff }: Request): object {
    this.jobs.fail(jobKey, retries, errorMessage, Number(retryBackOff))
    return {}
  }

  UpdateJobTimeout({ jobKey, timeout }: Request): object {
    this.jobs.updateTimeout(jobKey, Number(timeout))
    return {}
  }

  DeployResource({ resources, tenantId: tenant }: Request): object {
    const tenantId = this.#tenant(tenant)
    const deployments = resources.map(({ name, content }: Request) => ({
      process: { ...this.#processes.deploy(String(content), tenantId), resourceName: name },
    }))
    return { key: this.#keys.next(1), deployments, tenantId }
  }

  CreateProcessInstance({ bpmnProcessId, variables, tenantId }: Request): Instance {
    return this.#processes.start(bpmnProcessId, checkVariables(variables), this.#tenant(tenantId))
  }

  async CreateProcessInstanceWithResult({ request, fetchVariables }: Request): Promise<object> {
    const instance = this.CreateProcessInstance(request)
    return { ...instance, variables: pickVariables(await instance.ended, fetchVariables) }
  }

  close(): void {
    this.jobs.close()
    this.messages.close()
  }

  #poll(type: string, take: () => Job[], waitMs: number, cancelled: AbortSignal): Promise<Job[]> {
    return new Promise((resolve) => {
      const end = (jobs: Job[]): void => {
        unwatch()
        clearTimeout(timer)
        resolve(jobs)
      }
      const timer = setTimeout(end, waitMs, [])
      const unwatch = this.jobs.watch(type, () => {
        const jobs = take()
        if (jobs.length > 0) end(jobs)
      })
      cancelled.addEventListener('abort', () => end([]))
    })
  }

  #tenant(id: string): string {
    const { tenants } = this.options
    const expected = `Expected to handle gRPC request with tenant identifier '${id}', but`
    if (!tenants) {
      if (id === '' || id === DEFAULT_TENANT) return DEFAULT_TENANT
      throw new Refusal('INVALID_ARGUMENT', `${expected} multi-tenancy is disabled`)
    }
    if (id === '') throw new Refusal('INVALID_ARGUMENT', `${expected} no tenant identifier was provided`)
    if (tenants.includes(id)) return id
    throw new Refusal('PERMISSION_DENIED', `${expected} the client is not assigned to that tenant`)
  }
}

function activated(job: Job, fetchVariable: string[]): object {
  return { ...job, customHeaders: JSON.stringify(job.headers), variables: pickVariables(job.variables, fetchVariable) }
}
