import type { Keys } from './keys.ts'
import { rejected } from './refusal.ts'

export interface NewJob {
  type: string
  headers?: Record<string, string>
  /** JSON text, or an object to write as JSON. */
  variables?: string | object
  retries?: number
  tenantId?: string
  partition?: number
  bpmnProcessId?: string
  processDefinitionKey?: string
  processDefinitionVersion?: number
  processInstanceKey?: string
  elementId?: string
  onComplete?: (variables: string) => void
}

export interface Job extends Required<Omit<NewJob, 'variables' | 'onComplete'>>, Pick<NewJob, 'onComplete'> {
  readonly key: string
  readonly elementInstanceKey: string
  readonly variables: string
  state: 'activatable' | 'activated' | 'backing-off' | 'incident' | 'completed'
  /** How often a worker was given the job. */
  activations: number
  worker: string
  deadline: number
  errorMessage: string
  timer?: NodeJS.Timeout
}

interface Activation {
  type: string
  worker: string
  timeout: number
  max: number
  tenantIds: readonly string[]
}

/** A broker ends a batch that nears the size limit of one message. */
const MAX_BATCH_BYTES = 3 * 1024 * 1024

/** The life of jobs: activation, timeouts, retries and incidents. */
export class Jobs {
  completed = 0
  /** Activations of a job beyond its first. */
  repeated = 0
  readonly #live = new Map<string, Job>()
  readonly #activatable = new Map<string, Set<Job>>()
  readonly #polls = new Set<{ type: string; wake: () => void }>()
  readonly #waking = new Set<string>()

  constructor(private readonly keys: Keys) {}

  get incidents(): Job[] {
    return [...this.#live.values()].filter((job) => job.state === 'incident')
  }

  /** How many long polls are waiting. */
  get polls(): number {
    return this.#polls.size
  }

  create(given: NewJob): Job {
    const { partition = this.keys.nextPartition(), variables = '{}' } = given
    const job: Job = {
      type: given.type,
      headers: given.headers ?? {},
      retries: given.retries ?? 3,
      tenantId: given.tenantId ?? '<default>',
      bpmnProcessId: given.bpmnProcessId ?? 'process',
      processDefinitionKey: given.processDefinitionKey ?? String(2 ** 51),
      processDefinitionVersion: given.processDefinitionVersion ?? 1,
      processInstanceKey: given.processInstanceKey ?? this.keys.next(partition),
      elementId: given.elementId ?? 'task',
      onComplete: given.onComplete,
      partition,
      variables: typeof variables === 'string' ? variables : JSON.stringify(variables),
      elementInstanceKey: this.keys.next(partition),
      key: this.keys.next(partition),
      state: 'activatable',
      activations: 0,
      worker: '',
      deadline: 0,
      errorMessage: '',
      timer: undefined,
    }
    this.#live.set(job.key, job)
    this.#offer(job)
    return job
  }

  activate({ type, worker, timeout, max, tenantIds }: Activation): Job[] {
    const jobs: Job[] = []
    let bytes = 0
    for (const job of this.#activatable.get(type) ?? []) {
      if (!tenantIds.includes(job.tenantId)) continue
      bytes += job.variables.length
      if (jobs.length === max || (jobs.length > 0 && bytes > MAX_BATCH_BYTES)) break
      if (++job.activations > 1) this.repeated++
      job.worker = worker
      this.#lease(job, timeout)
      jobs.push(job)
    }
    return jobs
  }

  /** Calls `wake` whenever jobs of the type become activatable, until the returned function is called. */
  watch(type: string, wake: () => void): () => void {
    const poll = { type, wake }
    this.#polls.add(poll)
    return () => this.#polls.delete(poll)
  }

  complete(key: string, variables: string): void {
    const job = this.#find('COMPLETE', key, ['activatable', 'activated'])
    this.#enter(job, 'completed')
    this.#live.delete(key)
    this.completed++
    job.onComplete?.(variables)
  }

  fail(key: string, retries: number, errorMessage: string, backOff: number): void {
    const job = this.#find('FAIL', key, ['activatable', 'activated'])
    Object.assign(job, { retries, errorMessage })
    if (retries <= 0) this.#enter(job, 'incident')
    else if (backOff > 0) this.#enter(job, 'backing-off', backOff)
    else this.#offer(job)
  }

  updateTimeout(key: string, timeout: number): void {
    this.#lease(this.#find('UPDATE_TIMEOUT', key, ['activated']), timeout)
  }

  /** As when its process instance is cancelled. */
  cancel(job: Job): void {
    clearTimeout(job.timer)
    this.#activatable.get(job.type)?.delete(job)
    this.#live.delete(job.key)
  }

  close(): void {
    for (const job of this.#live.values()) this.cancel(job)
  }

  #find(command: string, key: string, states: Job['state'][]): Job {
    const job = this.#live.get(key)
    const expected = `Expected to ${command.toLowerCase()} job with key '${key}', but`
    if (!job) throw rejected(command, 'NOT_FOUND', `${expected} no such job was found`)
    if (!states.includes(job.state)) throw rejected(command, 'FAILED_PRECONDITION', `${expected} it is ${job.state}`)
    return job
  }

  #lease(job: Job, timeout: number): void {
    job.deadline = Date.now() + timeout
    this.#enter(job, 'activated', timeout)
  }

  #enter(job: Job, state: Job['state'], forMs?: number): void {
    clearTimeout(job.timer)
    this.#activatable.get(job.type)?.delete(job)
    job.state = state
    job.timer = forMs === undefined ? undefined : setTimeout(() => this.#offer(job), forMs)
  }

  #offer(job: Job): void {
    const { type } = job
    this.#enter(job, 'activatable')
    this.#activatable.set(type, (this.#activatable.get(type) ?? new Set()).add(job))
    if (this.#waking.has(type)) return
    // Jobs made in one go are activated in one go.
    this.#waking.add(type)
    queueMicrotask(() => {
      this.#waking.delete(type)
      for (const poll of this.#polls) if (poll.type === type) poll.wake()
    })
  }
}
