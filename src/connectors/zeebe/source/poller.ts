import { type SourceRun, backoffMs, pause } from '../../../api/index.ts'
import type { ActivatedJob, Gateway, GrpcError } from '../gateway/gateway.ts'
import type { ActivateJobsRequest } from '../gateway/protocol.ts'
import { Capacity } from './capacity.ts'
import type { Delivery } from './delivery.ts'
import type { SourceSettings } from './settings.ts'

/** While there is a backlog, requests overlap, so that the gateway's latency does not set the rate. */
const BUSY_POLLS = 4
/** Answers this large gain nothing from overlapping, and would multiply what is held in memory. */
const LARGE_ANSWER_BYTES = 4 * 1024 * 1024
/**
 * A poll this young may have jobs on their way. Cutting it off would leave them locked until their timeout.
 * Not a round number, because a poll starts when a job comes, and jobs from a timer come at round intervals.
 */
const YOUNG_POLL_MS = 230

/** Activates the jobs of one type for one run of a task. */
export class Poller {
  readonly #request: ActivateJobsRequest
  readonly #capacity: Capacity
  readonly #cancel = new AbortController()
  #polls = 0
  #unfinished = 0
  #backlog = false
  #failures = 0
  #lastPollAt = -Infinity
  #notBefore = 0
  #wake: (() => void) | undefined

  /** @param fail is told of what must fail the task, and then aborts `run.signal` */
  constructor(
    type: string,
    private readonly settings: SourceSettings,
    private readonly gateway: Gateway,
    private readonly delivery: Delivery,
    private readonly run: SourceRun,
    private readonly fail: (error: unknown) => void,
  ) {
    this.#request = {
      type,
      worker: settings['zeebe.client.worker.name'],
      timeout: Number(settings['zeebe.client.job.timeout']),
      maxJobsToActivate: settings['zeebe.client.worker.maxJobsActive'],
      fetchVariable: settings['job.variables'],
      tenantIds: settings['zeebe.client.worker.tenantIds'],
    }
    this.#capacity = new Capacity(this.#request.maxJobsToActivate, this.#request.timeout)
  }

  /** Polls until the signal aborts, and returns once every job that it took has been dealt with. */
  async serve(): Promise<void> {
    const { signal, stalled } = this.run
    signal.addEventListener('abort', () => this.#wake?.(), { once: true })
    while (!signal.aborted) {
      const wait = this.#notBefore - performance.now()
      if (wait > 0) await pause(wait, signal)
      else if (!this.#mayPoll()) await this.#change()
      else if (await this.#isReady()) void this.#poll()
    }
    const timer = setTimeout(
      () => this.#cancel.abort(),
      Math.max(0, this.#lastPollAt + YOUNG_POLL_MS - performance.now()),
    )
    while (this.#polls + this.#unfinished > 0) await this.#change()
    clearTimeout(timer)
    stalled(this.#what)
  }

  get #what(): string {
    return `activating ${this.#request.type} jobs`
  }

  #mayPoll(): boolean {
    return this.#polls < (this.#backlog ? BUSY_POLLS : 1) && this.#capacity.allowsAnother(this.#polls)
  }

  #change(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve))
  }

  /** Waits for the runtime's leave to take on more. False if the run ends first. */
  async #isReady(): Promise<boolean> {
    let isReady = false
    this.run.ready().then(() => {
      isReady = true
      this.#wake?.()
    }, this.fail)
    while (!isReady && !this.run.signal.aborted) await this.#change()
    return !this.run.signal.aborted
  }

  async #poll(): Promise<void> {
    const startedAt = (this.#lastPollAt = performance.now())
    // After a fault, an answer at once shows that it is over.
    const request = this.#failures > 0 ? { ...this.#request, noWait: true } : this.#request
    const received = { jobs: 0, bytes: 0 }
    const take = (jobs: ActivatedJob[]): void => {
      received.jobs += jobs.length
      for (const job of jobs) {
        received.bytes += job.variables.length
        this.#take(job)
      }
    }
    this.#polls++
    try {
      await this.gateway.activateJobs(request, take, this.#cancel.signal)
      this.#answered(received, performance.now() - startedAt)
    } catch (error) {
      if (!this.run.signal.aborted) this.#failed(error as GrpcError)
    }
    this.#polls--
    this.#wake?.()
  }

  #answered({ jobs, bytes }: { jobs: number; bytes: number }, tookMs: number): void {
    this.#backlog = jobs >= this.#request.maxJobsToActivate && bytes < LARGE_ANSWER_BYTES
    if (this.#failures > 0) {
      this.#failures = 0
      this.run.stalled(this.#what)
    } else if (jobs === 0 && tookMs < this.settings['zeebe.client.requestTimeout'] / 2) {
      this.#notBefore = performance.now() + this.settings['zeebe.client.job.pollinterval']
    }
  }

  #failed(error: GrpcError): void {
    if (!error.retriable) return this.fail(error)
    this.#backlog = false
    this.#notBefore = performance.now() + backoffMs(++this.#failures)
    this.run.stalled(this.#what, error.message)
  }

  #take(job: ActivatedJob): void {
    if (this.delivery.isRepeat(job)) return
    this.#unfinished++
    this.#capacity.hold()
    const ending = this.run.signal.aborted ? this.delivery.handBack(job) : this.delivery.deliver(job, this.run)
    ending.then(this.#finished, this.#broke)
  }

  readonly #finished = (): void => {
    this.#unfinished--
    this.#capacity.finish()
    if (this.run.signal.aborted || this.#mayPoll()) this.#wake?.()
  }

  readonly #broke = (error: unknown): void => {
    this.fail(error)
    this.#finished()
  }
}
