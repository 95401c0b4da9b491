import { Ajv, type ValidateFunction } from 'ajv'
import type { Setting } from '../api/index.ts'

const ajv = new Ajv({ coerceTypes: true, meta: false, validateSchema: false })
const validators = new WeakMap<Setting, ValidateFunction>()

const JSON_TYPES = {
  string: 'string',
  password: 'string',
  list: 'string',
  int: 'integer',
  long: 'integer',
  double: 'number',
  boolean: 'boolean',
} as const

const LARGEST: Partial<Record<Setting['type'], number>> = { int: 2 ** 31 - 1, long: 2 ** 63, double: Number.MAX_VALUE }

function compile({ type, min, max, choices }: Setting): ValidateFunction {
  const largest = LARGEST[type]
  const value = {
    type: JSON_TYPES[type],
    ...(largest && { minimum: min ?? -largest - 1, maximum: max ?? largest }),
    ...(choices && { enum: choices }),
  }
  // Ajv coerces members, but not a bare value.
  return ajv.compile({ type: 'object', properties: { value } })
}

/** Turns one setting's trimmed text into its typed value, or throws why it cannot. */
export function settingValue(setting: Setting, text: string): unknown {
  const value =
    setting.type === 'list'
      ? splitList(text).map((entry) => checked(setting, entry))
      : checked(setting, setting.type === 'boolean' ? text.toLowerCase() : text)
  return setting.parse ? setting.parse(text) : value
}

function checked(setting: Setting, text: string): unknown {
  const value = setting.choices?.find((choice) => choice.toLowerCase() === text.toLowerCase()) ?? text
  if (JSON_TYPES[setting.type] === 'string' && !setting.choices) return value
  let validate = validators.get(setting)
  if (!validate) validators.set(setting, (validate = compile(setting)))
  const data = { value }
  if (validate(data)) return data.value
  const { keyword, message } = validate.errors![0]!
  if (keyword === 'enum') throw new Error(`must be one of ${setting.choices!.join(', ')}`)
  if (keyword !== 'type') throw new Error(message)
  throw new Error(
    `must be ${{ boolean: 'true or false', double: 'a number' }[setting.type as string] ?? 'a whole number'}`,
  )
}

export function splitList(text: string): string[] {
  return text
    .split(',')
    .map((entry) => entry.trim())
    .filter((entry) => entry !== '')
}
