import { addressOf } from './cluster.ts'
import type { Cluster, SendOptions } from './cluster.ts'
import { check, Code } from './errors.ts'
import { FindCoordinator } from './messages.ts'
import type { Api } from './messages.ts'

interface Answer {
  error?: number
  partitions?: readonly { error: number }[]
  groups?: readonly { error: number }[]
}

/** The broker in charge of a group or a transactional id, looked up again whenever it fails or has moved. */
export class Coordinator {
  readonly subject: string
  readonly #cluster: Cluster
  readonly #key: string
  readonly #transactional: boolean
  #address: string | undefined
  #lastFound: string | undefined

  constructor(cluster: Cluster, kind: 'group' | 'transactional id', key: string) {
    this.subject = `${kind} "${key}"`
    this.#cluster = cluster
    this.#key = key
    this.#transactional = kind !== 'group'
  }

  async send<Q, R extends Answer>(api: Api<Q, R>, request: NoInfer<Q>, options?: SendOptions): Promise<R> {
    const address = this.#address ?? (await this.#find())
    try {
      const answer = await this.#cluster.send(address, api, request, options)
      const code = answer.error || (answer.partitions ?? answer.groups)?.[0]?.error
      if (code === Code.notCoordinator || code === Code.coordinatorNotAvailable) check(code, this.subject)
      return answer
    } catch (error) {
      if (this.#address === address) this.#address = undefined
      throw error
    }
  }

  async #find(): Promise<string> {
    const answer = await this.#cluster.ask(FindCoordinator, { key: this.#key, transactional: this.#transactional })
    check(answer.error, this.subject)
    const address = addressOf(answer)
    // A join that waits at a frozen coordinator would otherwise last until the rebalance timeout.
    if (this.#lastFound && this.#lastFound !== address) this.#cluster.cut('join', this.#lastFound)
    return (this.#lastFound = this.#address = address)
  }
}
