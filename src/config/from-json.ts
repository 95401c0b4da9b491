import { ConfigError, type Value, type ValueObject, isNumeric, kindOf } from '../api/index.ts'
import type { Config } from './settings.ts'

const MOST_KEYS = 5000
const LONGEST_KEY = 1000

/** A config from a JSON object. As in Java, numbers and booleans become text. */
export function configFromJson(object: ValueObject): Config {
  const entries = Object.entries(object)
  if (entries.length > MOST_KEYS) throw new ConfigError(`A config may have up to ${MOST_KEYS} keys`)
  const long = entries.find(([key]) => key.length > LONGEST_KEY)?.[0]
  if (long) throw new ConfigError(`The key ${long.slice(0, 50)}... is longer than ${LONGEST_KEY} characters`)
  return Object.fromEntries(entries.map(([key, value]) => [key, textOf(key, value)]))
}

function textOf(key: string, value: Value): string {
  if (typeof value === 'string' || typeof value === 'boolean' || isNumeric(value)) return String(value)
  const advice = key === 'config' ? '. Send the settings themselves here, with nothing around them' : ''
  throw new ConfigError(`The value of ${key} must be text, a number or a boolean, but is ${kindOf(value)}${advice}`)
}
