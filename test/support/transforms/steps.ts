import type { ConnectRecord, PredicatePlugin, Transform, TransformPlugin, Value } from '../../../src/api/index.ts'
import type { Config } from '../../../src/config/settings.ts'
import plugins from '../../../src/transforms/index.ts'
import { openPlugin, sinkRecord } from '../plugin.ts'

/** A transform or predicate, by the last part of its class name. */
export interface Step {
  readonly name: string
  readonly config: Config
}

export function pluginNamed(name: string): TransformPlugin | PredicatePlugin {
  const plugin = plugins.find((candidate) => candidate.name.endsWith(`.${name}`))
  if (!plugin) throw new Error(`No plugin is named ${name}`)
  return plugin as TransformPlugin | PredicatePlugin
}

export function openTransform(name: string, config: Config = {}): Promise<Transform> {
  return openPlugin(pluginNamed(name) as TransformPlugin, config)
}

export async function transformed(name: string, config: Config, parts: Partial<ConnectRecord>): Promise<ConnectRecord> {
  return (await openTransform(name, config))(sinkRecord(parts))!
}

/** What the `$Value` class makes of a schemaless value. */
export async function transformedValue(name: string, config: Config, value: Value): Promise<Value> {
  return (await transformed(`${name}$Value`, config, { value })).value
}
