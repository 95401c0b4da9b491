import {
  type Logger,
  type RawHeader,
  type Value,
  decodeText,
  errorMessage,
  parseJson,
  stringifyJson,
} from '../api/index.ts'
import type { KafkaRecord } from '../kafka/index.ts'
import { describePosition } from '../runtime/refusal.ts'

/** All three internal topics hold a text key and a JSON value, or null to delete the key. */
export interface JsonRecord {
  readonly key: string
  readonly value: Value
}

export function toBytes({ key, value }: JsonRecord): { key: Buffer; value: Buffer | null } {
  return { key: Buffer.from(key), value: value === null ? null : Buffer.from(stringifyJson(value)) }
}

/** Makes a log reader's handler. As in Java, a record that cannot be understood is skipped with a warning. */
export function jsonHandler(
  log: Logger,
  apply: (record: JsonRecord, offset: number, headers: readonly RawHeader[]) => void,
): (record: KafkaRecord) => void {
  return (record) => {
    try {
      const value = record.value && parseJson(decodeText(record.value))
      apply({ key: record.key?.toString() ?? '', value }, record.offset, record.headers)
    } catch (error) {
      log.warn(`Skipped the record at ${describePosition(record)}: ${errorMessage(error)}`)
    }
  }
}
