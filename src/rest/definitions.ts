import type { Problem, Setting } from '../api/index.ts'
import { isPattern, nearKeys } from '../config/key-pattern.ts'
import { HIDDEN } from '../config/secrets.ts'
import { type Config, errorsOf, findSetting, warningsOf } from '../config/settings.ts'
import type { Section } from '../runtime/plan/outline.ts'

/** A setting as Kafka Connect describes it to tools, which build forms from this. */
interface Definition {
  readonly name: string
  readonly group: string
  readonly default_value: string | null
  readonly [member: string]: unknown
}

interface Described {
  readonly definition: Definition
  readonly setting: Setting
}

/** Every plain setting of the sections, and the keys of `config` that fit a patterned one. */
export function describe(sections: readonly Section[], config: Config = {}): Described[] {
  const described = new Map<string, Described>()
  const sizes = new Map<string, number>()
  for (const { prefix, group, declaration } of sections) {
    const given = Object.keys(config).filter((key) => key.startsWith(prefix))
    const keys = [
      ...Object.keys(declaration).filter((key) => !isPattern(key)),
      ...given.map((key) => key.slice(prefix.length)),
    ]
    for (const key of keys) {
      const setting = findSetting(declaration, key)?.setting
      if (!setting || described.has(prefix + key)) continue
      sizes.set(group, (sizes.get(group) ?? 0) + 1)
      described.set(prefix + key, { setting, definition: define(prefix + key, setting, group, sizes.get(group)!) })
    }
  }
  return [...described.values()]
}

/** The patterned keys, spelled out wherever a placeholder has only a few choices. */
export function patterns(sections: readonly Section[]): Definition[] {
  return sections.flatMap(({ prefix, group, declaration }) =>
    Object.entries(declaration)
      .filter(([key]) => isPattern(key))
      .flatMap(([key, setting]) =>
        nearKeys(key, setting.where, key).map((name) => define(prefix + name, setting, group, -1)),
      ),
  )
}

function define(name: string, setting: Setting, group: string, order: number): Definition {
  const fallback = setting.default === undefined ? null : String(setting.default)
  return {
    name,
    type: setting.type.toUpperCase(),
    required: setting.required ?? false,
    default_value: fallback && setting.type === 'password' ? HIDDEN : fallback,
    importance: setting.required ? 'HIGH' : 'MEDIUM',
    documentation: setting.doc,
    group,
    width: 'NONE',
    display_name: name,
    dependents: [],
    // Kafka Connect 4.2 renamed this member, and tools read either.
    order,
    order_in_group: order,
  }
}

/** The answer to a validation. `config` is already masked. */
export function validation(
  name: string,
  sections: readonly Section[],
  config: Config,
  problems: readonly Problem[],
): object {
  const errors = errorsOf(problems)
  const described = describe(sections, config)
  const value = (key: string, fallback: string | null, choices: readonly string[] = []): object => ({
    name: key,
    value: Object.hasOwn(config, key) ? config[key] : fallback,
    recommended_values: choices,
    errors: errors.filter((problem) => problem.key === key).map(({ message }) => message),
    visible: true,
  })
  const declared = new Set(described.map(({ definition }) => definition.name))
  const undeclared = new Set(errors.map(({ key }) => key).filter((key) => !declared.has(key)))
  return {
    name,
    error_count: errors.length,
    groups: [...new Set(described.map(({ definition }) => definition.group))],
    configs: [
      ...described.map(({ definition, setting }) => ({
        definition,
        value: value(definition.name, definition.default_value, setting.choices),
      })),
      ...[...undeclared].map((key) => ({ definition: null, value: value(key, null) })),
    ],
    ...warningsOf(problems),
  }
}
