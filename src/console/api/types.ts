// The parts of Kafka Connect's answers that the console reads, and Millrace's own.
export type * from '../../operations/answers.ts'

export type Config = ReadonlyMap<string, string>

export interface Task {
  readonly id: number
  readonly state: string
  readonly worker_id: string
  readonly trace?: string
}

export interface Status {
  readonly name: string
  readonly type: 'sink' | 'source' | 'unknown'
  readonly connector: Omit<Task, 'id'>
  readonly tasks: readonly Task[]
}

export interface Plugin {
  readonly class: string
  readonly type: string
}

export interface Definition {
  readonly name: string
  readonly type: string
  readonly group: string
  readonly order: number
  readonly required: boolean
  readonly default_value: string | null
  readonly documentation: string
}

export interface Validation {
  readonly error_count: number
  readonly configs: readonly {
    readonly definition: Definition | null
    readonly value: {
      readonly name: string
      readonly recommended_values: readonly string[]
      readonly errors: readonly string[]
    }
  }[]
  readonly warnings?: readonly string[]
}

export interface Sample {
  readonly topic?: string
  readonly key?: unknown
  readonly value: unknown
  readonly value_base64?: string
  readonly headers?: Record<string, string | null>
  readonly timestamp?: number
}
