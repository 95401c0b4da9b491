import { ConfigError } from '../api/index.ts'
import { encodeBatch, nextSequence } from './batch-writer.ts'
import type { ProducerIdentity } from './batch-writer.ts'
import { Cluster } from './cluster.ts'
import { Coordinator } from './coordinator.ts'
import { check, Code, hasCode } from './errors.ts'
import { AddPartitionsToTxn, EndTxn, InitProducerId, Produce } from './messages.ts'
import { Topics } from './topics.ts'
import type { FencedWriter, FencedWriterOptions } from './types.ts'

type Claim = ProducerIdentity & { transactionalId: string; sequence: number }
type Records = Parameters<FencedWriter['write']>[0]

const PATIENCE_MS = 5000
const TRANSACTION_LOG = '__transaction_state'

function isFenced(error: unknown): boolean {
  return hasCode(
    error,
    Code.oldEpoch,
    Code.fenced,
    Code.invalidTransactionState,
    Code.unknownTransactionalId,
    Code.unknownProducer,
    Code.outOfSequence,
  )
}

export class KafkaFencedWriter implements FencedWriter {
  readonly #options: FencedWriterOptions
  readonly #cluster: Cluster
  readonly #coordinator: Coordinator
  readonly #topics: Topics
  #claim: Claim | undefined

  constructor(options: FencedWriterOptions) {
    this.#options = options
    this.#cluster = new Cluster({
      ...options,
      requestTimeoutMs: Math.min(options.requestTimeoutMs ?? Infinity, PATIENCE_MS),
    })
    this.#coordinator = new Coordinator(this.#cluster, 'transactional id', options.transactionalId)
    this.#topics = new Topics(this.#cluster, { names: () => [options.topic] })
  }

  async claim(): Promise<void> {
    this.#claim = undefined
    this.#claim = await this.#init(this.#options.transactionTimeoutMs)
  }

  /** The coordinator checks the ACL, then refuses the timeout before it touches the id. */
  async probe(): Promise<void> {
    await this.#init(-1).catch((error: unknown) => {
      if (!hasCode(error, Code.invalidTransactionTimeout)) throw error
    })
  }

  async write(records: Records): Promise<'committed' | 'fenced' | 'unknown'> {
    const claim = this.#claim
    if (!claim) return 'fenced'
    if (records.length === 0) return 'committed'
    this.#claim = undefined
    try {
      await this.#append(claim, records)
    } catch (error) {
      if (isFenced(error)) return 'fenced'
      // Readers would otherwise wait for the transaction to time out.
      this.#end(claim, false).catch(() => {})
      throw error
    }
    let attempts = 0
    try {
      await this.#try(() => {
        attempts++
        return this.#end(claim, true)
      })
    } catch (error) {
      // An earlier attempt may have committed just before the id was taken.
      return attempts === 1 && isFenced(error) ? 'fenced' : 'unknown'
    }
    this.#claim = { ...claim, sequence: nextSequence(claim.sequence, records.length) }
    return 'committed'
  }

  async close(): Promise<void> {
    this.#cluster.close()
  }

  async #init(transactionTimeoutMs: number): Promise<Claim> {
    const { transactionalId } = this.#options
    try {
      return await this.#try(async () => {
        const { error, producerId, producerEpoch } = await this.#coordinator.send(InitProducerId, {
          transactionalId,
          transactionTimeoutMs,
        })
        check(error, this.#coordinator.subject)
        return { transactionalId, producerId, producerEpoch, sequence: 0 }
      })
    } catch (error) {
      if (hasCode(error, Code.coordinatorNotAvailable)) await this.#requireTransactionLog()
      throw error
    }
  }

  async #append(claim: Claim, records: Records): Promise<void> {
    const target = { topic: this.#options.topic, partition: 0 }
    const subject = `topic "${target.topic}" under ${this.#coordinator.subject}`
    await this.#try(async () => {
      const answer = await this.#coordinator.send(AddPartitionsToTxn, { ...claim, partitions: [target] })
      check(answer.partitions[0]!.error, subject)
    })
    const timestamp = Date.now()
    const batch = encodeBatch(
      records.map((record) => ({ ...record, timestamp })),
      { ...claim, transactional: true },
    )
    const request = { ...claim, timeoutMs: PATIENCE_MS, partitions: [{ ...target, batch }] }
    await this.#try(() =>
      this.#topics.atLeaders([target], async (address) => {
        const answer = await this.#cluster.send(address, Produce, request)
        check(answer.partitions[0]!.error, subject)
      }),
    )
    this.#options.meter?.outgoing(batch.length)
  }

  async #end(claim: Claim, commit: boolean): Promise<void> {
    check((await this.#coordinator.send(EndTxn, { ...claim, commit })).error, this.#coordinator.subject)
  }

  /** Kafka creates its transaction log on first use, and says only "not available" when it cannot. */
  async #requireTransactionLog(): Promise<void> {
    const { topics } = await this.#cluster.describe([TRANSACTION_LOG])
    if (topics.get(TRANSACTION_LOG)?.error !== Code.unknownTopic) return
    throw new ConfigError(
      `Kafka has no transaction log and cannot create ${TRANSACTION_LOG}. The brokers' transaction.state.log.replication.factor and transaction.state.log.min.isr must not exceed the number of brokers.`,
    )
  }

  #try<T>(attempt: () => Promise<T>): Promise<T> {
    return this.#cluster.retryFor(PATIENCE_MS, attempt)
  }
}
