import { ConfigError, type ConnectRecord, type PluginContext, type Transform } from '../api/index.ts'
import type { Step } from './plan/plan.ts'
import { blame } from './refusal.ts'

/** Sees the record before the transforms, and after each that applies. It must copy what it keeps. */
export type Watch = (record: ConnectRecord | null, alias?: string) => void

/** Opens a connector's transforms and predicates as one transform. */
export async function openChain(steps: readonly Step[], context: PluginContext, watch?: Watch): Promise<Transform> {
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
    watch?.(input)
    for (const { alias, negate, name, transform, chooses } of links) {
      try {
        if (chooses && !atOnce(chooses(record), alias) !== negate) continue
        record = atOnce(transform(record, fresh), alias)
      } catch (error) {
        throw blame(error, 'TRANSFORMATION', name, `transform ${alias} failed`)
      }
      watch?.(record ?? null, alias)
      if (record === null) break
      if (!record)
        throw new ConfigError(`The transform ${alias} returned nothing. To drop a record it must return null`)
      fresh = transform.fresh
    }
    return record
  }
}

/** A promise would pass for a true predicate, or for a record with no value. */
function atOnce<T>(result: T, alias: string): T {
  if (!(result instanceof Promise)) return result
  result.catch(() => {})
  throw new ConfigError(`The transform ${alias} or its predicate returned a promise. Neither may be asynchronous`)
}
