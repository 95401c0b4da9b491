import type { ConnectRecord, Schema, Value } from '../../../src/api/index.ts'
import { sinkRecord } from '../plugin.ts'

export function struct(fields: Record<string, Schema>, about: Partial<Schema> = {}): Schema {
  return { type: 'struct', ...about, fields: Object.entries(fields).map(([name, schema]) => ({ name, schema })) }
}

const TEXT: Schema = { type: 'string' }
const LONG: Schema = { type: 'int64' }
const ROW = struct(
  { id: LONG, region: { ...TEXT, optional: true }, status: { ...TEXT, optional: true, default: 'new' } },
  { name: 'shop.orders.Value', optional: true },
)
const ENVELOPE = struct(
  {
    before: ROW,
    after: ROW,
    source: struct({ table: TEXT, ts_ms: LONG, snapshot: { ...TEXT, optional: true, default: 'false' } }),
    transaction: struct({ id: TEXT, total_order: LONG }, { optional: true }),
    op: TEXT,
    ts_ms: { ...LONG, optional: true },
  },
  { name: 'shop.orders.Envelope', version: 2 },
)

/** A record as a Debezium connector writes it for the table shop.orders. */
export function changeEvent(op: string, before: Value, after: Value, transaction: Value = null): ConnectRecord {
  const source = { table: 'orders', ts_ms: 1000, snapshot: null }
  const value = { before, after, source, transaction, op, ts_ms: 2000 }
  return sinkRecord({ topic: 'shop.orders', key: { id: 7 }, value, valueSchema: ENVELOPE })
}
