import type { Value } from './values.ts'

export type SchemaType =
  | 'boolean'
  | 'int8'
  | 'int16'
  | 'int32'
  | 'int64'
  | 'float32'
  | 'float64'
  | 'string'
  | 'bytes'
  | 'array'
  | 'map'
  | 'struct'

/** A Kafka Connect schema. Treat it as immutable: converters and transforms cache by identity. */
export interface Schema {
  readonly type: SchemaType
  readonly optional?: boolean
  readonly name?: string
  readonly version?: number
  readonly doc?: string
  readonly parameters?: Readonly<Record<string, string>>
  readonly default?: Value
  /** For an array. */
  readonly items?: Schema
  /** For a map. */
  readonly keys?: Schema
  readonly values?: Schema
  /** For a struct. */
  readonly fields?: readonly Field[]
}

export interface Field {
  readonly name: string
  readonly schema: Schema
}

/** Schema names of Connect's logical types. A decimal's value is a `Decimal`; the others' is a `Date`. */
export const Logical = {
  decimal: 'org.apache.kafka.connect.data.Decimal',
  date: 'org.apache.kafka.connect.data.Date',
  time: 'org.apache.kafka.connect.data.Time',
  timestamp: 'org.apache.kafka.connect.data.Timestamp',
} as const
