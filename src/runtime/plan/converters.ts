import type { ConverterPlugin } from '../../api/index.ts'
import { type Config, withoutPrefix } from '../../config/settings.ts'
import { eventFormatConfig } from '../../plugins/built-ins.ts'
import type { Checker } from './checker.ts'
import type { Configured, Converters } from './plan.ts'

const DEFAULTS = {
  key: { name: 'org.apache.kafka.connect.storage.StringConverter', config: {} },
  value: { name: 'org.apache.kafka.connect.json.JsonConverter', config: { 'schemas.enable': 'false' } },
  header: { name: 'org.apache.kafka.connect.storage.SimpleHeaderConverter', config: {} },
}

export async function planConverters(checker: Checker, worker: Config): Promise<Converters | undefined> {
  const events = eventFormatConfig(worker, checker.config)
  checker.problems.push(...events.problems)
  const key = await planConverter(checker, worker, 'key')
  const value = events.config
    ? await checker.plugin('converter', 'value.converter', 'millrace.EventFormatConverter', events.config, (own) =>
        events.keyOf(own),
      )
    : await planConverter(checker, worker, 'value')
  const header = await planConverter(checker, worker, 'header')
  return key && value && header && { key, value, header }
}

async function planConverter(
  checker: Checker,
  worker: Config,
  role: keyof Converters,
): Promise<Configured<ConverterPlugin> | undefined> {
  const converter = await namedConverter(checker, worker, role)
  const { name, roles } = converter?.plugin ?? {}
  if (roles && !roles.includes(role)) {
    checker.refuse(
      `${role}.converter`,
      `${name} converts ${roles.join('s and ')}s, not ${role}s. Change ${role}.converter`,
    )
  }
  return converter
}

/** As in Java, a converter takes all of its settings from the level that names it. */
function namedConverter(
  checker: Checker,
  worker: Config,
  role: keyof Converters,
): Promise<Configured<ConverterPlugin> | undefined> {
  const key = `${role}.converter`
  if (checker.config[key]?.trim()) return checker.named('converter', key, `${key}.`)
  const { name, config } = worker[key]?.trim() ? { name: worker[key], config: {} } : DEFAULTS[role]
  const settings = { ...config, ...withoutPrefix(worker, `${key}.`) }
  return checker.plugin('converter', key, name, settings, (own) => `${key}.${own}`)
}
