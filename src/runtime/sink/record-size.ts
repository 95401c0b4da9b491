import type { KafkaRecord } from '../../kafka/index.ts'
import { Refusal, type Stage } from '../refusal.ts'
import type { Stages } from '../stages.ts'

const MIB = 2 ** 20
const MOST_BYTES = { key: 8 * MIB, value: 32 * MIB, header: 2 * MIB }
/** What a header counts as even if it is empty. */
const HEADER_OVERHEAD = 64

function headerBytes({ headers }: KafkaRecord): number {
  if (headers.length === 0) return 0
  let bytes = 0
  for (const { key, value } of headers) bytes += HEADER_OVERHEAD + key.length + (value?.length ?? 0)
  return bytes
}

export function recordBytes(record: KafkaRecord): number {
  return (record.key?.length ?? 0) + (record.value?.length ?? 0) + headerBytes(record)
}

/** Compression lets a broker pass on a record that would fill the heap once converted. */
export function refuseOversized(record: KafkaRecord, stages: Stages): void {
  const key = record.key?.length ?? 0
  const value = record.value?.length ?? 0
  const headers = headerBytes(record)
  if (key > MOST_BYTES.key) throw oversized(key, 'key', stages)
  if (value > MOST_BYTES.value) throw oversized(value, 'value', stages)
  if (headers > MOST_BYTES.header) throw oversized(headers, 'header', stages)
}

function oversized(bytes: number, role: keyof typeof MOST_BYTES, stages: Stages): Refusal {
  const part = role === 'header' ? 'headers take' : `${role} takes`
  const message = `its ${part} ${bytes} bytes, and the limit is ${MOST_BYTES[role] / MIB} MiB`
  return new Refusal(`${role.toUpperCase()}_CONVERTER` as Stage, stages[role].name, message, undefined)
}
