import { rejected } from './refusal.ts'

export interface Message {
  readonly name: string
  readonly correlationKey: string
  readonly messageId: string
  readonly timeToLive: number
  /** JSON text, as it was sent. */
  readonly variables: string
  readonly tenantId: string
}

export interface Subscription extends Pick<Message, 'name' | 'correlationKey' | 'tenantId'> {
  readonly bpmnProcessId: string
  readonly correlate: (message: Message) => void
}

interface Buffered {
  readonly message: Message
  readonly expiresAt: number
  /** A message reaches each process once. */
  reached?: Set<string>
}

const SWEEP_MS = 60_000

/** Buffers messages for their time to live, refuses repeats meanwhile, and correlates the oldest first. */
export class Messages {
  accepted = 0
  duplicates = 0
  /** By tenant, name and correlation key, and then by id. */
  readonly #buffered = new Map<string, Map<string | symbol, Buffered>>()
  readonly #subscriptions = new Set<Subscription>()
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS).unref()

  publish(message: Message): void {
    const address = addressOf(message)
    const buffer = this.#buffered.get(address) ?? new Map<string | symbol, Buffered>()
    const now = Date.now()
    if ((buffer.get(message.messageId)?.expiresAt ?? 0) > now) {
      this.duplicates++
      const reason = `Expected to publish a new message with id '${message.messageId}', but a message with that id was already published`
      throw rejected('PUBLISH', 'ALREADY_EXISTS', reason)
    }
    this.accepted++
    const entry: Buffered = { message, expiresAt: now + message.timeToLive }
    if (message.timeToLive > 0) {
      buffer.delete(message.messageId)
      this.#buffered.set(address, buffer.set(message.messageId || Symbol(), entry))
    }
    for (const subscription of this.#subscriptions) {
      if (addressOf(subscription) === address) this.#correlate(entry, subscription)
    }
  }

  subscribe(subscription: Subscription): void {
    this.#subscriptions.add(subscription)
    for (const entry of this.#buffered.get(addressOf(subscription))?.values() ?? []) {
      if (entry.expiresAt > Date.now() && this.#correlate(entry, subscription)) return
    }
  }

  close(): void {
    clearInterval(this.#sweeper)
  }

  #correlate(entry: Buffered, subscription: Subscription): boolean {
    entry.reached ??= new Set()
    if (entry.reached.has(subscription.bpmnProcessId)) return false
    entry.reached.add(subscription.bpmnProcessId)
    this.#subscriptions.delete(subscription)
    subscription.correlate(entry.message)
    return true
  }

  #sweep(): void {
    const now = Date.now()
    for (const [address, buffer] of this.#buffered) {
      for (const [id, entry] of buffer) if (entry.expiresAt <= now) buffer.delete(id)
      if (buffer.size === 0) this.#buffered.delete(address)
    }
  }
}

function addressOf({ tenantId, name, correlationKey }: Message | Subscription): string {
  return `${tenantId}\0${name}\0${correlationKey}`
}
