import type { Config, Definition, Plugin, Validation } from '../api/types.ts'

export interface Field {
  readonly key: string
  readonly group: string
  readonly definition: Definition | null
  readonly choices: readonly string[]
  readonly errors: readonly string[]
}

const OTHER = 'Other'
const ESSENTIAL = /^(?:topics|tasks\.max|errors\.tolerance|errors\.deadletterqueue\.topic\.name)$/
/** A plugin declares its main settings first. */
const LEADING_SETTINGS = 3
const GROUPS = ['Common', 'Connector', 'Errors', 'Converters', 'Transforms', 'Predicates', 'Topic Creation', OTHER]
/** Kafka Connect's "Common" group is long, so the form deals its keys out. */
const SUBGROUPS: readonly (readonly [RegExp, string])[] = [
  [/^errors\./, 'Errors'],
  [/\.converter$/, 'Converters'],
  [/^(?:transforms|predicates)$/, 'Transforms'],
]
/** The keys that name a plugin, with its type. */
const PLUGIN_KEYS: readonly (readonly [RegExp, string])[] = [
  [/^(?:key|value)\.converter$/, 'converter'],
  [/^header\.converter$/, 'header_converter'],
  [/^transforms\.[^.]+\.type$/, 'transformation'],
  [/^predicates\.[^.]+\.type$/, 'predicate'],
]

function lookUp(table: typeof SUBGROUPS, key: string): string | undefined {
  return table.find(([pattern]) => pattern.test(key))?.[1]
}

export function fieldsOf({ configs }: Validation, plugins: readonly Plugin[]): Field[] {
  return configs.map(({ definition, value: { name: key, recommended_values, errors } }) => {
    const group = definition?.group ?? OTHER
    const slot = lookUp(PLUGIN_KEYS, key)
    const named = plugins.filter(({ type }) => type === slot).map((plugin) => plugin.class)
    return {
      key,
      definition,
      errors,
      group: (group === 'Common' && lookUp(SUBGROUPS, key)) || group,
      choices: definition?.type === 'BOOLEAN' ? ['true', 'false'] : [...recommended_values, ...named.sort()],
    }
  })
}

export function undeclared(key: string): Field {
  return { key, group: OTHER, definition: null, choices: [], errors: [] }
}

/** Whether a field shows while its group is folded. */
export function matters({ key, definition, errors, group }: Field, config: Config): boolean {
  if (config.has(key) || errors.length > 0 || definition?.required) return true
  return ESSENTIAL.test(key) || (group === 'Connector' && definition!.order <= LEADING_SETTINGS)
}

export function byGroup(fields: readonly Field[]): [string, Field[]][] {
  const rank = (group: string): number => GROUPS.indexOf(group.split(':')[0]!)
  // "Transforms" comes before "Transforms: route".
  const depth = (group: string): number => Number(group.includes(':'))
  return [...new Set(fields.map(({ group }) => group))]
    .sort((a, b) => rank(a) - rank(b) || depth(a) - depth(b))
    .map((group) => [group, fields.filter((field) => field.group === group)])
}

export function topicsOf(config: Config): string[] {
  return config.get('topics')?.match(/[^,\s]+/g) ?? []
}

/** Keys that could be added, with a pattern's `<topic>` filled in for each topic of the config. */
export function suggestions(definitions: readonly Definition[], config: Config): Map<string, string> {
  const topics = [...topicsOf(config).slice(0, 20), '<topic>']
  const all = definitions.flatMap(({ name, documentation }) =>
    topics.map((topic) => [name.replace('<topic>', () => topic), documentation] as const),
  )
  return new Map(all.filter(([key]) => !config.has(key)))
}
