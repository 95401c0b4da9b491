import { createHash } from 'node:crypto'
import { ConfigError, type Problem } from '../../api/index.ts'
import { type Scrub, scrubber } from '../../config/secrets.ts'
import { type Config, errorsOf } from '../../config/settings.ts'
import { type WorkerConfig, workerSecrets } from '../../config/worker-config.ts'
import type { Registry } from '../../plugins/registry.ts'
import { Checker } from './checker.ts'
import { type ClientPlans, clientProblems, consumerGroup, eachClient, planClients, usedClients } from './clients.ts'
import { commonSettings, sinkSettings, sourceSettings } from './connector-settings.ts'
import { planConverters } from './converters.ts'
import { secretKeys } from './masking.ts'
import { connectorType, sections } from './outline.ts'
import type { Plan } from './plan.ts'
import { checkCommon, checkLiterals, checkSink, checkSource } from './rules.ts'
import { planSteps } from './steps.ts'
import { strayKeys } from './stray-keys.ts'
import { planTopicCreation } from './topic-creation.ts'

const MOST_SHOWN = 100

export interface Checked {
  /** There unless one of the problems is an error. */
  readonly plan?: Plan
  readonly problems: readonly Problem[]
}

interface Resolved {
  readonly config: Config
  readonly worker: Config
  readonly clients: ClientPlans
  readonly scrub: Scrub
  readonly problems: Problem[]
}

/** Turns a connector's config into a plan. REST validation and task start both come through here. */
export class Planner {
  /** The worker's config when its providers last answered. It stands in while one fails, as during a swap. */
  private lastResolved: Config

  constructor(
    readonly worker: WorkerConfig,
    readonly registry: Registry,
  ) {
    this.lastResolved = worker.resolved
  }

  async check(written: Config): Promise<Checked> {
    const resolved = await this.resolve(written)
    const checker = new Checker(resolved.config, this.registry)
    checker.problems.push(...resolved.problems)
    checkLiterals(checker, written)
    checkCommon(checker)
    const plan = await this.plan(checker, resolved)
    const distinct = new Map(checker.problems.map((problem) => [problem.message, problem]))
    const problems = firstOf([...distinct.values()]).map((problem) =>
      asWritten(problem, written, resolved.config, resolved.scrub),
    )
    return { plan: errorsOf(problems).length === 0 ? plan : undefined, problems }
  }

  /** Throws a ConfigError that lists what is wrong. */
  async require(written: Config): Promise<Required<Checked>> {
    const { plan, problems } = await this.check(written)
    if (!plan) throw invalidConfig(problems)
    return { plan, problems }
  }

  /** Changes when a provider's value or a key file does. Undefined while a provider fails, as during a swap. */
  async fingerprint(written: Config): Promise<string | undefined> {
    const { config, worker, clients, problems } = await this.resolve(written)
    if (errorsOf(problems).length > 0) return undefined
    const forTasks = Object.entries(worker).filter(([key]) => !/^(?:rest|listeners)\./.test(key))
    const stores = eachClient(clients).map(({ options }) => options.ssl)
    // A key file that is half written gives no TLS options, and is no reason to stop a task that works.
    if (eachClient(clients).some((client) => errorsOf(client.problems).some((each) => each !== client.missing)))
      return undefined
    return createHash('sha256')
      .update(JSON.stringify([config, forTasks, stores]))
      .digest('base64')
  }

  /** What is wrong with the defaults that the worker's config gives all connectors. */
  async checkDefaults(): Promise<Problem[]> {
    const checker = new Checker({}, this.registry)
    await planConverters(checker, this.worker.resolved)
    const clients = eachClient(await planClients(this.worker.resolved))
    const hints = clients.flatMap(({ hint }) => (hint ? [{ key: '', message: hint, warning: true }] : []))
    return [...checker.problems, ...clients.flatMap(({ problems }) => problems), ...hints]
  }

  async resolve(written: Config): Promise<Resolved> {
    const { providers } = this.worker
    const [own, fresh] = await Promise.all([providers.resolve(written), providers.resolve(this.worker.written)])
    if (fresh.problems.length === 0) this.lastResolved = fresh.config
    const worker = this.lastResolved
    const literals = secretKeys(own.config, this.registry).map((key) => own.config[key]!)
    const clients = await planClients(worker, own.config)
    const ofClients = eachClient(clients).flatMap(({ secrets }) => secrets)
    const secrets = [...own.secrets, ...literals, ...workerSecrets(worker), ...ofClients]
    return { config: own.config, worker, clients, scrub: scrubber(secrets), problems: own.problems }
  }

  private async plan(checker: Checker, { config, worker, clients, scrub }: Resolved): Promise<Plan | undefined> {
    const name = config.name!
    const common = checker.read(commonSettings)
    const sink = connectorType(config, this.registry) === 'sink' ? checker.read(sinkSettings) : undefined
    // A transform may route records to other topics than those that are read.
    if (sink?.topics && !common.transforms?.length) checker.topics = sink.topics
    const connector = await checker.named('connector', 'connector.class', '')
    const converters = await planConverters(checker, worker)
    const steps = await planSteps(checker, common)
    if (!connector) return undefined

    const used = usedClients(clients, sink !== undefined, config)
    checker.problems.push(
      ...strayKeys(config, sections(config, this.registry)),
      ...clientProblems(clients, used, config),
    )
    const clientHint = used.find(({ hint }) => hint)?.hint
    const [producer, admin] = [clients.producer.options, clients.admin.options]
    const base = converters && { name, common, converters, steps, scrub, producer, admin, clientHint }
    const { plugin, settings } = connector
    if (plugin.kind === 'source') {
      const source = checker.read(sourceSettings)
      checkSource(checker, source)
      const creation = planTopicCreation(checker, source['topic.creation.groups'] ?? [])
      const topicSpec = this.worker.settings['topic.creation.enable'] ? creation : undefined
      return base && { ...base, type: 'source', connector: { plugin, settings }, source, topicSpec }
    }
    const consumer = { ...clients.consumer.options, group: consumerGroup(name, clients) }
    checkSink(checker, sink!)
    if (consumer.group === this.worker.settings['group.id']) {
      checker.refuse('name', `The sink's consumer group ${consumer.group} may not be the workers' own group.id`)
    }
    return base && { ...base, type: 'sink', connector: { plugin, settings }, sink: sink!, consumer }
  }
}

export function invalidConfig(problems: readonly Problem[]): ConfigError {
  const errors = errorsOf(problems).map(({ message }) => message)
  return new ConfigError(
    `Connector configuration is invalid and contains the following ${errors.length} error(s):\n${errors.join('\n')}`,
  )
}

/** A config can have thousands of problems, and each one that is shown is searched for every secret. */
function firstOf(problems: readonly Problem[]): Problem[] {
  const seen = { errors: 0, warnings: 0 }
  return problems.filter(({ warning }) => ++seen[warning ? 'warnings' : 'errors'] <= MOST_SHOWN)
}

/** A problem shows a provider's placeholder, never what it stood for. */
function asWritten(problem: Problem, written: Config, resolved: Config, scrub: Scrub): Problem {
  const [placeholder, value] = [written[problem.key], resolved[problem.key]?.trim()]
  const replaced = value && placeholder !== resolved[problem.key]
  const message = replaced ? problem.message.replace(`value ${value} `, () => `value ${placeholder} `) : problem.message
  return { ...problem, message: scrub(message) }
}
