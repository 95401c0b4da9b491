import type { Definition, Problem, SettingsDeclaration, SinkRecord } from '../../src/api/index.ts'
import { type Config, parseSettings } from '../../src/config/settings.ts'
import { silentLog } from '../../src/config/silent-log.ts'

export { silentLog }

/** What validation says of a plugin's own settings. */
export async function pluginProblems<D extends SettingsDeclaration>(
  plugin: Definition<D, never, unknown>,
  config: Config,
  topics: string[] = [],
): Promise<Problem[]> {
  const { settings, problems } = parseSettings(plugin.settings ?? ({} as D), config)
  if (problems.length > 0) return problems
  return (await plugin.check?.(settings, { topics, missingPlugin: () => undefined })) ?? []
}

/** Opens a plugin with no worker around it. Throws if its config is refused. */
export async function openPlugin<D extends SettingsDeclaration, Context, Instance>(
  plugin: Definition<D, Context, Instance>,
  config: Config = {},
  context: Partial<Context> = {},
): Promise<Instance> {
  const errors = (await pluginProblems(plugin, config)).filter((problem) => !problem.warning)
  if (errors.length > 0) throw new Error(errors.map((problem) => problem.message).join('\n'))
  const base = { connector: 'test', log: silentLog, taskIndex: 0, taskCount: 1, role: 'value', counter: () => () => {} }
  return plugin.open(parseSettings(plugin.settings ?? ({} as D), config).settings, { ...base, ...context } as Context)
}

export function sinkRecord(parts: Partial<SinkRecord> = {}): SinkRecord {
  const { topic = 'topic', partition = 0 } = parts
  const origin = { topic, partition, offset: 0 }
  return { topic, partition, timestamp: 1_700_000_000_000, key: null, value: null, headers: [], origin, ...parts }
}
