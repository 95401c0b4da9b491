import { distance } from 'fastest-levenshtein'
import {
  type PatternMatch,
  type Problem,
  type Setting,
  type Settings,
  type SettingsDeclaration,
  errorMessage,
} from '../api/index.ts'
import { type KeyMatcher, isPattern, keyMatcher, nearKeys } from './key-pattern.ts'
import { settingValue } from './setting-value.ts'

/** A worker's or connector's config as users write it. */
export type Config = Readonly<Record<string, string>>

interface ParsedSettings<D extends SettingsDeclaration> {
  /** Complete only if there are no problems. */
  readonly settings: Settings<D>
  readonly problems: Problem[]
  known(this: void, key: string): boolean
}

interface Declared {
  /** The key in the declaration. */
  readonly name: string
  readonly setting: Setting
  readonly params: Record<string, string>
}

type Finder = (key: string) => Declared | undefined
const finders = new WeakMap<SettingsDeclaration, Finder>()

function spellings(declaration: SettingsDeclaration): { name: string; setting: Setting; spelling: string }[] {
  return Object.entries(declaration).flatMap(([name, setting]) =>
    [name, ...(setting.aliases ?? [])].map((spelling) => ({ name, setting, spelling })),
  )
}

function buildFinder(declaration: SettingsDeclaration): Finder {
  const plain = new Map<string, Declared>()
  const patterned: { name: string; setting: Setting; match: KeyMatcher }[] = []
  for (const { name, setting, spelling } of spellings(declaration)) {
    if (isPattern(spelling)) patterned.push({ name, setting, match: keyMatcher(spelling, setting.where) })
    else plain.set(spelling, { name, setting, params: {} })
  }
  return (key) => {
    if (plain.has(key)) return plain.get(key)
    for (const { name, setting, match } of patterned) {
      const params = match(key)
      if (params) return { name, setting, params }
    }
    return undefined
  }
}

/** The setting that a key belongs to. Of several patterns that fit, the one declared first wins. */
export function findSetting(declaration: SettingsDeclaration, key: string): Declared | undefined {
  let find = finders.get(declaration)
  if (!find) finders.set(declaration, (find = buildFinder(declaration)))
  return find(key)
}

/** Reads the declared settings from a config, and leaves its other keys alone. `keyOf` names a key in problems. */
export function parseSettings<const D extends SettingsDeclaration>(
  declaration: D,
  config: Config,
  keyOf = (key: string): string => key,
): ParsedSettings<D> {
  const settings: Record<string, unknown> = {}
  const problems: Problem[] = []
  const given = new Map<string, { key: string; text: string }>()
  for (const name of Object.keys(declaration).filter(isPattern)) settings[name] = []

  for (const [ownKey, written] of Object.entries(config)) {
    const declared = findSetting(declaration, ownKey)
    const text = written.trim()
    if (!declared || (text === '' && !declared.setting.keepBlank)) continue
    const { name, setting, params } = declared
    const key = keyOf(ownKey)
    const identity = [name, ...Object.values(params)].join('\0')
    const twin = given.get(identity)
    if (twin && twin.text !== text) {
      problems.push({ key, message: `${key} and ${twin.key} are the same setting, but differ. Keep one of them` })
    }
    if (twin) continue
    given.set(identity, { key, text })
    try {
      const value = settingValue(setting, text)
      if (isPattern(name)) (settings[name] as PatternMatch<unknown>[]).push({ key, params, value })
      else settings[name] = value
    } catch (error) {
      problems.push({
        key,
        message: invalidValue(key, setting.type === 'password' ? '[hidden]' : text, errorMessage(error)),
      })
    }
  }

  for (const [key, setting] of Object.entries(declaration)) {
    if (isPattern(key) || given.has(key)) continue
    if (setting.default !== undefined) settings[key] = settingValue(setting, String(setting.default))
    else if (setting.required) problems.push({ key: keyOf(key), message: missingValue(keyOf(key)) })
  }
  return { settings: settings as Settings<D>, problems, known: (key) => findSetting(declaration, key) !== undefined }
}

// Both are worded as in Kafka Connect, since tools and people search for these texts.
export function invalidValue(key: string, text: string, reason: string): string {
  return `Invalid value ${text} for configuration ${key}: ${reason}`
}

function missingValue(key: string): string {
  return `Missing required configuration "${key}" which has no default value.`
}

/** The declared key that an unknown one most likely meant. */
export function likelyKey(declaration: SettingsDeclaration, typed: string): string | undefined {
  const keys = spellings(declaration).flatMap(({ setting, spelling }) =>
    isPattern(spelling) ? nearKeys(spelling, setting.where, typed) : [spelling],
  )
  return likelyText(keys, typed)
}

/** The closest candidate, if it is close enough to be a slip of the hand. */
export function likelyText(candidates: Iterable<string>, typed: string): string | undefined {
  let best: string | undefined
  let least = Math.min(4, Math.floor(typed.length / 4) + 1)
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= least) continue
    const gap = distance(candidate.toLowerCase(), typed.toLowerCase())
    if (gap < least) [best, least] = [candidate, gap]
  }
  return best
}

/** The entries whose keys start with the prefix, without it. */
export function withoutPrefix(config: Config, prefix: string): Config {
  return Object.fromEntries(
    Object.entries(config)
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, value]) => [key.slice(prefix.length), value]),
  )
}

export function unknownKey(key: string, likely: string | undefined): Problem {
  const message = `${key} is not a setting that Millrace reads, so it has no effect.`
  return { key, message: likely ? `${message} Did you mean ${likely}?` : message, warning: true }
}

export function errorsOf(problems: readonly Problem[]): Problem[] {
  return problems.filter((problem) => !problem.warning)
}

/** As a member of an answer, which is left out if there are none. */
export function warningsOf(problems: readonly Problem[]): { warnings?: string[] } {
  const warnings = problems.filter(({ warning }) => warning).map(({ message }) => message)
  return warnings.length > 0 ? { warnings } : {}
}
