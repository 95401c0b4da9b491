import { ConfigError, type Problem } from '../../api/index.ts'
import { planClient } from '../../config/clients/index.ts'
import { type Scrub, scrubber } from '../../config/secrets.ts'
import { type Config, errorsOf } from '../../config/settings.ts'
import { type WorkerConfig, workerSecrets } from '../../config/worker-config.ts'
import type { Registry } from '../../plugins/registry.ts'
import { Checker } from './checker.ts'
import { commonSettings, sinkSettings, sourceSettings } from './connector-settings.ts'
import { planConverters } from './converters.ts'
import { secretKeys } from './masking.ts'
import { connectorType, sections } from './outline.ts'
import type { Plan } from './plan.ts'
import { checkCommon, checkLiterals, checkSink, checkSource } from './rules.ts'
import { planSteps } from './steps.ts'
import { strayKeys } from './stray-keys.ts'
import { planTopicCreation } from './topic-creation.ts'

export interface Checked {
  /** There unless one of the problems is an error. */
  readonly plan?: Plan
  readonly problems: readonly Problem[]
}

interface Resolved {
  readonly config: Config
  readonly worker: Config
  readonly secrets: string[]
  readonly problems: Problem[]
  readonly fingerprint: string
}

/** Turns a connector's config into a plan. REST validation and task start both come through here. */
export class Planner {
  constructor(
    readonly worker: WorkerConfig,
    readonly registry: Registry,
  ) {}

  async check(written: Config): Promise<Checked> {
    const resolved = await this.resolve(written)
    const checker = new Checker(resolved.config, this.registry)
    checker.problems.push(...resolved.problems)
    checkLiterals(checker, written)
    checkCommon(checker)
    const plan = await this.plan(checker, resolved)
    const scrub = scrubber(resolved.secrets)
    const distinct = new Map(checker.problems.map((problem) => [problem.message, problem]))
    const problems = [...distinct.values()].map((problem) => asWritten(problem, written, resolved.config, scrub))
    return { plan: errorsOf(problems).length === 0 ? plan : undefined, problems }
  }

  /** Throws a ConfigError that lists what is wrong. */
  async require(written: Config): Promise<Required<Checked>> {
    const { plan, problems } = await this.check(written)
    if (!plan) throw invalidConfig(problems)
    return { plan, problems }
  }

  /** Changes when a value from a provider does. Undefined while a provider fails, as during the swap of a secret. */
  async fingerprint(written: Config): Promise<string | undefined> {
    const { fingerprint, problems } = await this.resolve(written)
    return errorsOf(problems).length === 0 ? fingerprint : undefined
  }

  /** What is wrong with the defaults that the worker's config gives all connectors. */
  async checkDefaults(): Promise<Problem[]> {
    const checker = new Checker({}, this.registry)
    await planConverters(checker, this.worker.resolved)
    const clients = [
      await planClient('consumer', this.worker.resolved),
      await planClient('producer', this.worker.resolved),
      await planClient('admin', this.worker.resolved),
    ]
    const hints = clients.flatMap(({ hint }) => (hint ? [{ key: '', message: hint, warning: true }] : []))
    return [...checker.problems, ...clients.flatMap(({ problems }) => problems), ...hints]
  }

  async resolve(written: Config): Promise<Resolved> {
    const { providers } = this.worker
    const [own, fresh] = await Promise.all([providers.resolve(written), providers.resolve(this.worker.written)])
    const worker = fresh.problems.length === 0 ? fresh.config : this.worker.resolved
    const literals = secretKeys(own.config, this.registry).map((key) => own.config[key]!)
    const forTasks = Object.entries(worker).filter(([key]) => !/^(?:rest|listeners)\./.test(key))
    return {
      config: own.config,
      worker,
      secrets: [...own.secrets, ...literals, ...workerSecrets(worker)],
      problems: own.problems,
      fingerprint: JSON.stringify([own.config, forTasks]),
    }
  }

  private async plan(checker: Checker, resolved: Resolved): Promise<Plan | undefined> {
    const { config, worker, secrets } = resolved
    const type = connectorType(config, this.registry)
    const common = checker.read(commonSettings)
    const sink = type === 'sink' ? checker.read(sinkSettings) : undefined
    // A transform may route records to other topics than those that are read.
    if (sink?.topics && !common.transforms?.length) checker.topics = sink.topics
    const connector = await checker.named('connector', 'connector.class', '')
    const converters = await planConverters(checker, worker)
    const steps = await planSteps(checker, common)
    if (!connector) return undefined

    checker.problems.push(...strayKeys(config, sections(config, this.registry)))
    const consumer = await planClient('consumer', worker, config)
    const producer = await planClient('producer', worker, config)
    const admin = await planClient('admin', worker, config)
    for (const client of [consumer, producer, admin]) {
      // The worker's own warnings were logged when it started.
      checker.problems.push(...client.problems.filter(({ key, warning }) => !warning || Object.hasOwn(config, key)))
      secrets.push(...client.secrets)
    }
    const { name } = config
    const base = converters && {
      name: name!,
      common,
      converters,
      steps,
      producer: producer.options,
      admin: admin.options,
      scrub: scrubber(secrets),
    }
    const { plugin, settings } = connector

    if (plugin.kind === 'source') {
      const source = checker.read(sourceSettings)
      checkSource(checker, source)
      const topicSpec = planTopicCreation(checker, source['topic.creation.groups'] ?? [])
      const creation = this.worker.settings['topic.creation.enable'] ? { topicSpec } : {}
      return (
        base && {
          ...base,
          ...creation,
          type: 'source',
          connector: { plugin, settings },
          source,
          clientHint: producer.hint,
        }
      )
    }
    checkSink(checker, sink!)
    const group = consumerGroup(name!, consumer.options)
    if (group === this.worker.settings['group.id']) {
      checker.refuse('name', `The sink's consumer group ${group} may not be the workers' own group.id`)
    }
    const clientHint = consumer.hint ?? producer.hint ?? admin.hint
    return (
      base && {
        ...base,
        type: 'sink',
        connector: { plugin, settings },
        sink: sink!,
        consumer: { ...consumer.options, group },
        clientHint,
      }
    )
  }
}

export function consumerGroup(connector: string, consumer: { group?: string }): string {
  return consumer.group ?? `connect-${connector}`
}

export function invalidConfig(problems: readonly Problem[]): ConfigError {
  const errors = errorsOf(problems).map(({ message }) => message)
  return new ConfigError(
    `Connector configuration is invalid and contains the following ${errors.length} error(s):\n${errors.join('\n')}`,
  )
}

/** A problem shows a provider's placeholder, never what it stood for. */
function asWritten(problem: Problem, written: Config, resolved: Config, scrub: Scrub): Problem {
  const [placeholder, value] = [written[problem.key], resolved[problem.key]?.trim()]
  const replaced = value && placeholder !== resolved[problem.key]
  const message = replaced ? problem.message.replace(`value ${value} `, () => `value ${placeholder} `) : problem.message
  return { ...problem, message: scrub(message) }
}
