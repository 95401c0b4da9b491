import { setMaxListeners } from 'node:events'
import {
  type SourceRecord,
  type SourceRun,
  type TaskContext,
  backoffMs,
  errorKind,
  errorMessage,
  pause,
} from '../../../api/index.ts'
import type { ActivatedJob, Gateway, GrpcError, Int64 } from '../gateway/gateway.ts'
import { Leases } from './leases.ts'
import { type RecordMapper, recordMapper } from './records.ts'
import type { SourceSettings } from './settings.ts'

type Run = Pick<SourceRun, 'send' | 'stalled'>

/** Why a job is not on all of its topics. */
interface Refusal {
  readonly error: unknown
  /** False if the job gave no records to send. */
  readonly sent: boolean
}

const SETTLING = 'completing jobs'
const HANDED_BACK = 'The Kafka connector stopped before it stored this job'
const MAX_REASON_LENGTH = 2000

/** Takes each activated job to its end: stored and completed, failed with the reason, or handed back. */
export class Delivery {
  readonly #toRecords: RecordMapper
  readonly #leases: Leases
  readonly #closed = new AbortController()
  readonly #count: Record<'completed' | 'failed' | 'gone', () => void>
  #retrying = 0

  constructor(
    private readonly gateway: Gateway,
    settings: SourceSettings,
    private readonly context: TaskContext,
  ) {
    setMaxListeners(0, this.#closed.signal)
    this.#toRecords = recordMapper(settings)
    this.#leases = new Leases(gateway, Number(settings['zeebe.client.job.timeout']), context.log)
    this.#count = {
      completed: context.counter('zeebe_jobs_completed', 'Jobs stored in Kafka and then completed'),
      failed: context.counter('zeebe_jobs_failed', 'Jobs failed in Zeebe because they could not be stored'),
      gone: context.counter('zeebe_jobs_gone', 'Jobs stored in Kafka that Zeebe no longer had open'),
    }
  }

  /** True if Zeebe has handed out again a job that this task has sent. */
  isRepeat(job: ActivatedJob): boolean {
    return this.#leases.knows(job.key)
  }

  /** Rejects only with what must fail the task. Not async, so that waiting on Zeebe keeps no variables in memory. */
  deliver(job: ActivatedJob, run: Run): Promise<void> {
    this.#leases.take(job.key)
    return this.#finish(job.key, job.retries, this.#store(job, run), run)
  }

  /** Lets others have a job at once, at no cost to its retries. If this fails, its timeout does the same. */
  async handBack({ key, retries }: Pick<ActivatedJob, 'key' | 'retries'>): Promise<void> {
    await this.gateway.failJob({ jobKey: key, retries, errorMessage: HANDED_BACK }).catch(() => {})
  }

  close(): void {
    this.#closed.abort()
    this.#leases.close()
  }

  async #store(job: ActivatedJob, { send }: Run): Promise<Refusal | undefined> {
    let records: SourceRecord[] | undefined
    try {
      records = this.#toRecords(job)
      await (records.length === 1 ? send(records[0]!) : sendAll(records, send))
      return undefined
    } catch (error) {
      return { error, sent: records !== undefined }
    }
  }

  async #finish(key: Int64, retries: number, stored: Promise<Refusal | undefined>, run: Run): Promise<void> {
    const refusal = await stored
    if (refusal === undefined) {
      // Promise 3: this is the only call that completes a job, and Kafka has acknowledged all of its records.
      const open = await this.#settle(() => this.gateway.completeJob(key), run)
      if (!this.#closed.signal.aborted) this.#count[open ? 'completed' : 'gone']()
      // A job that someone else has failed comes again once its incident is resolved.
      return open ? this.#leases.completed(key) : this.#leases.release(key)
    }
    // Zeebe may offer the job again before it has answered.
    this.#leases.release(key)
    if (errorKind(refusal.error) === 'record') return this.#fail(key, retries, refusal, run)
    await this.handBack({ key, retries })
    throw refusal.error
  }

  async #fail(jobKey: Int64, retriesBefore: number, { error, sent }: Refusal, run: Run): Promise<void> {
    // After Kafka's refusal, each retry would wait for it again and repeat the record on the topics that took it.
    const retries = sent ? 0 : Math.max(0, retriesBefore - 1)
    const reason = errorMessage(error).slice(0, MAX_REASON_LENGTH)
    this.context.log.warn(`Failing job ${jobKey} with ${retries} retries left: ${reason}`)
    this.#count.failed()
    await this.#settle(() => this.gateway.failJob({ jobKey, retries, errorMessage: reason }), run)
  }

  /** Repeats a call until Zeebe has an answer about the job. False if the job was no longer open. */
  async #settle(call: () => Promise<void>, { stalled }: Run): Promise<boolean> {
    let failures = 0
    try {
      while (!this.#closed.signal.aborted) {
        try {
          await call()
          return true
        } catch (error) {
          const { code, message } = error as GrpcError
          // After a lost answer, the job is most likely gone because the earlier call worked.
          if (code === 'NOT_FOUND' || code === 'FAILED_PRECONDITION') return failures > 0 && code === 'NOT_FOUND'
          if (this.#closed.signal.aborted) break
          if (failures++ === 0) this.#retrying++
          stalled(SETTLING, message)
        }
        await pause(backoffMs(failures), this.#closed.signal)
      }
      return false
    } finally {
      if (failures > 0 && --this.#retrying === 0) stalled(SETTLING)
    }
  }
}

/** Waits for every record, and rejects with the gravest error. */
async function sendAll(records: SourceRecord[], send: Run['send']): Promise<void> {
  const results = await Promise.allSettled(records.map(async (record) => send(record)))
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as unknown] : []))
  if (errors.length > 0) throw errors.find((error) => errorKind(error) !== 'record') ?? errors[0]
}
