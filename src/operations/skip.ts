import type { Position } from '../api/index.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError, connectorNotFound } from '../cluster/errors.ts'
import { describePosition, isSamePosition } from '../runtime/refusal.ts'
import type { Skip } from './answers.ts'

const SKIPS_KEPT = 1000

/** Has the tasks pass over the records that stopped them, or only the one named. */
export async function skip(connectors: Connectors, name: string, only?: Position): Promise<Skip> {
  const { tasks } = await connectors.status(name, connectorNotFound(name))
  // A partition passes from task to task as each fails, so several may name the same record.
  const named = tasks.flatMap(({ record }) => (record && (!only || isSamePosition(record, only)) ? [record] : []))
  const records = [...new Map(named.map((record) => [describePosition(record), record])).values()]
  if (records.length === 0) {
    throw new RequestError(
      409,
      `No task of ${name} has been stopped by ${only ? `the record at ${describePosition(only)}` : 'a record of a topic'}`,
    )
  }
  await connectors.repair(
    name,
    ({ repairs }) => ({ ...repairs, skips: [...repairs.skips, ...records].slice(-SKIPS_KEPT) }),
    { type: 'restart', name, restart: { includeTasks: true, onlyFailed: true } },
  )
  return { skipped: records.map(({ topic, partition, offset }) => ({ topic, partition, offset })) }
}
