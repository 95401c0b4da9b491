import { createRequire } from 'node:module'
import protobuf from 'protobufjs'
import type { Plan } from './plan.ts'
import type { Tally } from './tally.ts'

const root = protobuf.loadSync(createRequire(import.meta.url).resolve('@camunda8/sdk/dist/proto/zeebe.proto'))
const [POLL, JOBS, COMPLETION] = ['ActivateJobsRequest', 'ActivateJobsResponse', 'CompleteJobRequest'].map((name) =>
  root.lookupType(`gateway_protocol.${name}`),
) as [protobuf.Type, protobuf.Type, protobuf.Type]

/** Keys of Zeebe's first partition start here. */
const FIRST_KEY = 2 ** 51
const DEFAULT_POLL_MS = 10_000

interface Poll {
  readonly type: string
  readonly worker: string
  readonly timeout: protobuf.Long
  readonly requestTimeout: protobuf.Long
  readonly maxJobsToActivate: number
}

interface Poller {
  open(): boolean
  send(message?: Uint8Array): void
}

/** One pass's jobs, with long polls. A job that is not completed in time is offered again. */
export class Jobs {
  readonly #waiting = new Map<string, number[]>()
  readonly #polls = new Map<Poller, Poll>()
  readonly #createdAt: Float64Array
  readonly #completed: Uint8Array

  constructor(
    private readonly plan: NonNullable<Plan['jobs']>,
    private readonly tally: Tally,
  ) {
    const { records } = tally.plan
    this.#createdAt = new Float64Array(records + 1)
    this.#completed = new Uint8Array(records + 1)
    for (const type of plan.types) this.#waiting.set(type, [])
    for (let job = records; job > 0; job--) {
      if (plan.everyMs) setTimeout(() => this.#offer(job), job * plan.everyMs)
      else this.#offer(job)
    }
  }

  poll(request: Buffer, poller: Poller): void {
    const poll = POLL.decode(request) as unknown as Poll
    const giveUp = (): unknown => this.#polls.delete(poller) && poller.send()
    this.#polls.set(poller, poll)
    this.#serve()
    if (this.#polls.has(poller)) setTimeout(giveUp, Math.max(0, poll.requestTimeout.low || DEFAULT_POLL_MS))
  }

  complete(request: Buffer): void {
    const job = (COMPLETION.decode(request) as unknown as { jobKey: protobuf.Long }).jobKey.low
    if (this.#completed[job]!++ > 0) return
    this.tally.add(job)
    if (this.plan.everyMs) this.tally.counts.jobMs.push(performance.now() - this.#createdAt[job]!)
  }

  #offer(job: number): void {
    this.#createdAt[job] ||= performance.now()
    this.#waiting.get(this.plan.types[job % this.plan.types.length]!)!.push(job)
    this.#serve()
  }

  #serve(): void {
    for (const [poller, poll] of this.#polls) {
      const jobs = poller.open() ? this.#waiting.get(poll.type)?.splice(-poll.maxJobsToActivate) : undefined
      if (!jobs?.length) continue
      this.#polls.delete(poller)
      poller.send(JOBS.encode({ jobs: jobs.reverse().map((job) => this.#describe(job, poll)) }).finish())
      setTimeout(() => jobs.forEach((job) => this.#completed[job] || this.#offer(job)), poll.timeout.low)
    }
  }

  #describe(job: number, { type, worker, timeout }: Poll): object {
    return {
      key: FIRST_KEY + job,
      type,
      processInstanceKey: FIRST_KEY + job + 1e9,
      bpmnProcessId: 'order',
      processDefinitionVersion: 1,
      processDefinitionKey: FIRST_KEY,
      elementId: 'send-order',
      elementInstanceKey: FIRST_KEY + job + 2e9,
      customHeaders: `{"kafka-topic":"${this.plan.topic}"}`,
      worker,
      retries: 3,
      deadline: Date.now() + timeout.low,
      variables: `{"orderId":"order-${job}","customer":"customer-${job % 9973}","amount":${job % 500}.25,"currency":"EUR","items":["item-${job % 97}","item-${job % 89}"],"note":"Leave it at the door, please"}`,
      tenantId: '<default>',
    }
  }
}
