import { randomUUID } from 'node:crypto'
import { pause } from '../api/index.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError } from '../cluster/errors.ts'
import type { Repairs, Replays } from '../cluster/repairs.ts'
import type { Lease } from '../kafka/index.ts'
import { aborted } from '../runtime/waiting.ts'

const CLAIM_MS = 60_000
/** Writes stop this long before others may take over, which allows for clocks that differ and writes in flight. */
const MARGIN_MS = 30_000
const WAIT_MS = 30_000
const MOST_BYTES = 700_000

/** The right to replay one connector's letters. It is taken through the config topic, so only one request has it. */
export class ReplayClaim implements Lease {
  /** As they were when the claim was last taken. */
  repairs!: Repairs
  private readonly id = randomUUID()
  private heldUntil = 0

  constructor(
    private readonly connectors: Connectors,
    private readonly name: string,
  ) {}

  get held(): boolean {
    return performance.now() < this.heldUntil
  }

  whenHeld(signal: AbortSignal): Promise<void> {
    return aborted(signal)
  }

  /** Waits for a replay that is under way. */
  async take(): Promise<void> {
    const deadline = Date.now() + WAIT_MS
    while (!(await this.write(true))) {
      if (Date.now() > deadline)
        throw new RequestError(409, `Another replay of ${this.name} is under way. Try again later`)
      await pause(100 + Math.random() * 200)
    }
  }

  /** Stores outcomes, and renews the claim. */
  async remember(replays: Replays): Promise<void> {
    if (!(await this.write(true, replays))) throw new RequestError(409, 'Another replay has taken over')
    if (JSON.stringify(replays).length > MOST_BYTES) {
      throw new RequestError(
        409,
        'Too many scattered outcomes are remembered. Replay the failed letters, or delete old ones from the topic',
      )
    }
  }

  /** If this fails, the claim runs out by itself. */
  async release(): Promise<void> {
    await this.write(false).catch(() => {})
  }

  private async write(keep: boolean, replays?: Replays): Promise<boolean> {
    const began = performance.now()
    let mine = false
    await this.connectors.repair(this.name, ({ repairs }) => {
      const { claim } = repairs
      mine = claim?.id === this.id || (this.heldUntil === 0 && (claim?.until ?? 0) < Date.now())
      if (!mine) return undefined
      this.repairs = {
        ...repairs,
        replays: replays ?? repairs.replays,
        claim: keep ? { id: this.id, until: Date.now() + CLAIM_MS } : undefined,
      }
      return this.repairs
    })
    if (mine) this.heldUntil = began + CLAIM_MS - MARGIN_MS
    return mine
  }
}
