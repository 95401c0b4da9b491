import { ConfigError, type ConnectRecord, type PluginContext, type Transform } from '../api/index.ts'
import type { Step } from './plan/plan.ts'
import { blame } from './refusal.ts'

/** Opens a connector's transforms and predicates as one transform. */
export async function openChain(steps: readonly Step[], context: PluginContext): Promise<Transform> {
  const links = await Promise.all(
    steps.map(async ({ alias, plugin, settings, predicate, negate }) => ({
      alias,
      negate,
      name: plugin.name,
      transform: await plugin.open(settings, context),
      chooses: await predicate?.plugin.open(predicate.settings, context),
    })),
  )
  return (input) => {
    let record: ConnectRecord | null = input
    let fresh: Transform['fresh']
    for (const { alias, negate, name, transform, chooses } of links) {
      try {
        if (chooses && !chooses(record) !== negate) continue
        record = transform(record, fresh)
      } catch (error) {
        throw blame(error, 'TRANSFORMATION', name, `transform ${alias} failed`)
      }
      if (record === null) break
      if (!record)
        throw new ConfigError(`The transform ${alias} returned nothing. To drop a record it must return null`)
      fresh = transform.fresh
    }
    return record
  }
}
