import type { Position } from '../api/index.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { ConnectorOffsets } from '../cluster/connector-offsets.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError } from '../cluster/errors.ts'
import type { ConnectorStatus } from '../cluster/status-view.ts'
import { type Config, warningsOf } from '../config/settings.ts'
import type { Plan } from '../runtime/plan/plan.ts'
import { invalidConfig } from '../runtime/plan/planner.ts'
import type * as Answer from './answers.ts'
import { testConnection } from './connection-test.ts'
import { type PageRequest, listDeadLetters } from './dead-letter-list.ts'
import { preview } from './preview.ts'
import { overview, progressOf } from './progress.ts'
import { type ReplayRequest, replay } from './replay.ts'
import { type RewindRequest, rewind } from './rewind.ts'
import type { Sample } from './samples.ts'
import { skip } from './skip.ts'

interface PreviewRequest {
  readonly connector?: string
  readonly config?: Config
  /** Samples, or how many of the last records to read. */
  readonly input: readonly Sample[] | number
}

type Redact = (status: ConnectorStatus) => ConnectorStatus

/** Each holds clients and fetched records, so memory is bounded by their number. */
const MOST_AT_ONCE = 32

/** What operators can see, try and repair beyond Kafka Connect's API. Any worker can do it. */
export class Operations {
  private running = 0

  constructor(
    private readonly cluster: Cluster,
    private readonly connectors: Connectors,
    private readonly offsets: ConnectorOffsets,
  ) {}

  preview({ connector, config, input }: PreviewRequest): Promise<Answer.Preview> {
    return this.limited(async () => {
      const { connectors } = this
      if (!config && connector === undefined) throw new RequestError(400, 'Send a config, or the name of a connector')
      const name = connector ?? config?.name ?? 'preview'
      const stored = await (config ? connectors.find(name) : connectors.get(name))
      const { plan, problems } = await connectors.check({ ...(config ?? stored?.config), name }, stored)
      if (!plan) throw invalidConfig(problems)
      return { ...(await preview(plan, this.cluster.options, input)), ...warningsOf(problems) }
    })
  }

  testConnection(plan: Plan | undefined): Promise<Answer.ConnectionTest> {
    return this.limited(() => testConnection(plan, this.cluster.options))
  }

  progress(name: string, redact: Redact): Promise<Answer.Progress> {
    return this.limited(async () => {
      const [stored] = await Promise.all([this.connectors.get(name), this.cluster.statuses.log.refresh()])
      return progressOf(this.cluster, stored, redact(this.cluster.status(stored)))
    })
  }

  overview(redact: Redact): Promise<Record<string, Answer.ProgressSummary>> {
    return this.limited(async () => {
      const [all] = await Promise.all([this.connectors.list(), this.cluster.statuses.log.refresh()])
      return overview(
        this.cluster,
        all.map((stored) => ({ stored, status: redact(this.cluster.status(stored)) })),
      )
    })
  }

  deadLetters(name: string, page: PageRequest): Promise<Answer.DeadLetterPage> {
    return this.limited(async () => listDeadLetters(await this.connectors.get(name), this.cluster.options, page))
  }

  replay(name: string, request: ReplayRequest): Promise<Answer.Replay> {
    return this.limited(async () =>
      replay(await this.connectors.get(name), this.cluster.options, this.connectors, request),
    )
  }

  skip(name: string, only?: Position): Promise<Answer.Skip> {
    return skip(this.connectors, name, only)
  }

  rewind(name: string, request: RewindRequest): Promise<Answer.Rewind> {
    const { connectors, offsets } = this
    return this.limited(async () =>
      rewind(await connectors.get(name), this.cluster.options, { connectors, offsets }, request),
    )
  }

  private async limited<T>(work: () => Promise<T>): Promise<T> {
    if (this.running >= MOST_AT_ONCE)
      throw new RequestError(429, `This worker is busy with ${MOST_AT_ONCE} such requests. Try again`)
    this.running++
    try {
      return await work()
    } finally {
      this.running--
    }
  }
}
