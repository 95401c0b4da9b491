import { type Problem, RetriableError, type Settings, type SettingsDeclaration, errorMessage } from '../../api/index.ts'
import { type Config, invalidValue, parseSettings, withoutPrefix } from '../../config/settings.ts'
import type { PluginIn, Registry } from '../../plugins/registry.ts'
import { finishesWithin } from '../waiting.ts'
import type { Mention } from './outline.ts'
import type { Configured } from './plan.ts'

const CHECK_DEADLINE_MS = 10_000

/** Reads the parts of one config, and gathers everything that is wrong with them. */
export class Checker {
  readonly problems: Problem[] = []
  /** A sink's topics, which plugins' checks may use. */
  topics: readonly string[] = []

  constructor(
    readonly config: Config,
    private readonly registry: Registry,
  ) {}

  refuse(key: string, message: string): void {
    this.problems.push({ key, message })
  }

  read<const D extends SettingsDeclaration>(declaration: D, prefix = ''): Settings<D> {
    const { settings, problems } = parseSettings(declaration, withoutPrefix(this.config, prefix), (key) => prefix + key)
    this.problems.push(...problems)
    return settings
  }

  /** The plugin named at `key`, with the settings under `prefix`. */
  named<S extends Mention['slot']>(slot: S, key: string, prefix: string): Promise<Configured<PluginIn<S>> | undefined> {
    return this.plugin(slot, key, this.config[key], withoutPrefix(this.config, prefix), (own) => prefix + own)
  }

  async plugin<S extends Mention['slot']>(
    slot: S,
    key: string,
    name: string | undefined,
    config: Config,
    keyOf: (key: string) => string,
  ): Promise<Configured<PluginIn<S>> | undefined> {
    if (!name?.trim()) return undefined
    const plugin = this.registry.find(slot, name)
    if (!plugin) {
      const reason = this.registry.whyMissing(slot, name.trim())
      this.refuse(key, slot === 'connector' ? reason : invalidValue(key, name, reason))
      return undefined
    }
    const definition = plugin as PluginIn<Mention['slot']>
    const { settings, problems } = parseSettings(definition.settings ?? {}, config, keyOf)
    this.problems.push(...problems)
    if (problems.length > 0) return { plugin, settings }
    // A check that hangs says nothing about the config, so it is no refusal, and a task tries again.
    if (!(await finishesWithin(this.check(definition, settings, key, keyOf), CHECK_DEADLINE_MS))) {
      throw new RetriableError(
        `${definition.name} did not finish checking its settings in ${CHECK_DEADLINE_MS / 1000} s`,
      )
    }
    return { plugin, settings }
  }

  private async check(
    plugin: PluginIn<Mention['slot']>,
    settings: Settings<SettingsDeclaration>,
    key: string,
    keyOf: (key: string) => string,
  ): Promise<void> {
    const { registry, topics } = this
    try {
      const problems = await plugin.check?.(settings, {
        topics,
        missingPlugin: (kind, name) => (registry.find(kind, name) ? undefined : registry.whyMissing(kind, name)),
      })
      for (const problem of problems ?? []) {
        const at = keyOf(problem.key)
        // A refusal lists only messages, so each must say where it belongs.
        const message = problem.message.includes(at) ? problem.message : `${at}: ${problem.message}`
        this.problems.push({ ...problem, key: at, message })
      }
    } catch (error) {
      this.refuse(key, `${plugin.name} could not check its settings: ${errorMessage(error)}`)
    }
  }
}
