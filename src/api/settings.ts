interface SettingTypes {
  string: string
  /** Masked in answers, logs and traces. */
  password: string
  int: number
  long: number
  double: number
  boolean: boolean
  /** Split on commas, each entry trimmed. */
  list: string[]
}

/**
 * One setting. Parsing, validation, masking, the plugin routes and the reference docs all come from this.
 * Text is trimmed, and a blank value counts as unset unless `keepBlank` is given.
 */
export interface Setting {
  readonly type: keyof SettingTypes
  readonly doc: string
  /** Written as a user would write it. */
  readonly default?: string | number | boolean
  readonly required?: boolean
  readonly keepBlank?: boolean
  /** Matched in any letter case; the plugin gets the spelling given here. */
  readonly choices?: readonly string[]
  readonly min?: number
  readonly max?: number
  /** Other keys for the same setting. Two spellings with different values are refused. */
  readonly aliases?: readonly string[]
  /** Says where credentials go. When it changes, a password sent back as `[hidden]` is not kept. */
  readonly address?: boolean
  /** For a patterned key such as `topic.<topic>.field.<field>`: the only texts that a placeholder may stand for. */
  readonly where?: Readonly<Record<string, readonly string[]>>
  /** Turns the trimmed text into what the plugin gets. What it throws becomes a validation error. */
  readonly parse?: (text: string) => unknown
}

export type SettingsDeclaration = Readonly<Record<string, Setting>>

/** One configured key of a patterned setting. */
export interface PatternMatch<T> {
  readonly key: string
  /** What each placeholder stood for. */
  readonly params: Readonly<Record<string, string>>
  readonly value: T
}

type Parsed<S extends Setting> = S extends { parse: (text: string) => infer T }
  ? T
  : S extends { type: 'string'; choices: readonly (infer C)[] }
    ? C
    : SettingTypes[S['type']]

/** The typed values of a declaration. */
export type Settings<D extends SettingsDeclaration> = {
  readonly [K in keyof D]: K extends `${string}<${string}>${string}`
    ? PatternMatch<Parsed<D[K]>>[]
    : D[K] extends { default: unknown } | { required: true }
      ? Parsed<D[K]>
      : Parsed<D[K]> | undefined
}

/** Something wrong with a config. An error refuses it; a warning is reported and lets it run. */
export interface Problem {
  readonly key: string
  readonly message: string
  readonly warning?: boolean
}
