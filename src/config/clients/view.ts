import { ConfigError, type Problem, type Settings, type SettingsDeclaration } from '../../api/index.ts'
import { type Config, parseSettings, withoutPrefix } from '../settings.ts'

/** Settings, without the prefix that the user wrote before each key. */
export interface Layer {
  readonly prefix: string
  readonly values: Config
}

export function layer(config: Config, prefix: string, keep: (key: string) => boolean = () => true): Layer {
  const entries = Object.entries(withLoginAsJaas(withoutPrefix(config, prefix)))
  return { prefix, values: Object.fromEntries(entries.filter(([key]) => keep(key))) }
}

/** A login is then one key however it was written, so every rule on who may use or override it holds for both forms. */
function withLoginAsJaas(config: Config): Config {
  const { 'sasl.username': username, 'sasl.password': password, ...rest } = config
  if (username === undefined && password === undefined) return config
  const quoted = (text = ''): string => `"${text.trim().replace(/["\\]/g, '\\$&')}"`
  return {
    ...rest,
    'sasl.jaas.config': `PlainLoginModule required username=${quoted(username)} password=${quoted(password)};`,
  }
}

/** A fault in one setting, which a plan reports as a Problem. */
export class SettingError extends ConfigError {
  constructor(
    readonly key: string,
    reason: string,
  ) {
    super(`${key} ${reason}`)
  }
}

/** A setting that is needed, and that a connector could still supply. */
export class MissingSetting extends SettingError {}

/** One client's settings under their bare keys. Later layers win, and messages name keys as they were written. */
export class View {
  readonly values: Config

  constructor(private readonly layers: readonly Layer[]) {
    this.values = Object.fromEntries(layers.flatMap(({ values }) => Object.entries(values)))
  }

  /** For a key that is not set: where it would go, which is the last layer. */
  keyOf(key: string): string {
    const { prefix } = this.layers.findLast(({ values }) => Object.hasOwn(values, key)) ?? this.layers.at(-1)!
    return prefix + key
  }

  error(key: string, reason: string): SettingError {
    return new SettingError(this.keyOf(key), reason)
  }

  missing(key: string, reason: string): SettingError {
    return new MissingSetting(this.keyOf(key), `is missing: ${reason}`)
  }

  parse<const D extends SettingsDeclaration>(declaration: D): { settings: Settings<D>; problems: Problem[] } {
    const { settings, problems } = parseSettings(declaration, this.values)
    const renamed = problems.map(({ key, message }) => ({
      key: this.keyOf(key),
      message: message.replace(`configuration ${key}`, () => `configuration ${this.keyOf(key)}`),
    }))
    return { settings, problems: renamed }
  }

  /** As `parse`, but throws the first problem. */
  read<const D extends SettingsDeclaration>(declaration: D): Settings<D> {
    const { settings, problems } = this.parse(declaration)
    if (problems[0]) throw new ConfigError(problems[0].message)
    return settings
  }
}
