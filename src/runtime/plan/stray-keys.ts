import type { Problem } from '../../api/index.ts'
import { prefixedClientKey } from '../../config/clients/index.ts'
import { type Config, likelyKey, unknownKey } from '../../config/settings.ts'
import { isEventFormatKey } from '../../plugins/built-ins.ts'
import { type Section, settingOf } from './outline.ts'

const OVERRIDE = /^(?:producer|consumer|admin)\.override\./
/** Finding what a key may have meant is costly. */
const MOST_KEYS = 100

/** One warning for each key that nothing reads. */
export function strayKeys(config: Config, all: readonly Section[]): Problem[] {
  return (
    Object.keys(config)
      .filter((key) => !OVERRIDE.test(key) && !isEventFormatKey(key) && !settingOf(all, key))
      // Zeebe's sample configs switch keys off with this prefix.
      .filter((key) => !key.startsWith('__'))
      .slice(0, MOST_KEYS)
      .map((key) => {
        const reason = whyIgnored(config, all, key)
        return reason
          ? { key, message: `${key} has no effect: ${reason}`, warning: true }
          : unknownKey(key, prefixedClientKey(key, 'connector') ?? likely(all, key))
      })
  )
}

function whyIgnored(config: Config, all: readonly Section[], key: string): string | undefined {
  if (key.endsWith('plugin.version')) return 'a worker holds one version of each plugin'
  const [, converter] = /^((?:key|value|header)\.converter)\./.exec(key) ?? []
  if (converter && !config[converter]?.trim()) return `it counts only if this config sets ${converter} too`
  const [, list, alias] = /^(transforms|predicates)\.([^.]+)\./.exec(key) ?? []
  const unlisted = list && !all.some(({ prefix }) => prefix.startsWith(list) && key.startsWith(prefix))
  return unlisted ? `${alias} is not listed in ${list}` : undefined
}

function likely(all: readonly Section[], key: string): string | undefined {
  for (const { prefix, declaration } of all.toReversed()) {
    const near = key.startsWith(prefix) && likelyKey(declaration, key.slice(prefix.length))
    if (near) return prefix + near
  }
  return undefined
}
