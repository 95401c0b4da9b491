import { ConfigError, type ValueObject, isObject } from '../api/index.ts'
import type { LogLevel } from '../config/logging.ts'
import type { Config } from '../config/settings.ts'
import type { JsonRecord } from './json-record.ts'
import { NO_REPAIRS, type Repairs } from './repairs.ts'

/*
 * The config topic, in Kafka Connect's format. Java's `task-` records are never read, since a task's config is its
 * connector's. Each change commits an empty task set, so that a Java worker on this topic makes its tasks anew.
 */

export type TargetState = 'STARTED' | 'PAUSED' | 'STOPPED'

export interface Restart {
  readonly includeTasks: boolean
  readonly onlyFailed: boolean
  /** Ours alone: just this task. Java reads such a record as a restart of the connector. */
  readonly task?: number
}

export type ConfigEvent =
  | { readonly type: 'config'; readonly name: string; readonly config: Config | null; readonly declared?: boolean }
  | { readonly type: 'target'; readonly name: string; readonly target: TargetState | null }
  | { readonly type: 'restart'; readonly name: string; readonly restart: Restart }
  | { readonly type: 'logger'; readonly name: string; readonly level: LogLevel }
  | { readonly type: 'repairs'; readonly name: string; readonly repairs: Repairs }

const PREFIXES = {
  config: 'connector-',
  target: 'target-state-',
  restart: 'restart-connector-',
  logger: 'logger-cluster-',
  repairs: 'millrace-repairs-',
} as const

export function encodeEvent(event: ConfigEvent): JsonRecord[] {
  const key = PREFIXES[event.type] + event.name
  const noTasks = { key: `commit-${event.name}`, value: { tasks: 0 } }
  switch (event.type) {
    case 'config':
      return event.config
        ? [{ key, value: { properties: event.config, ...(event.declared && { declared: true }) } }, noTasks]
        : [{ key, value: null }]
    case 'target': {
      const { target } = event
      // Workers from before STOPPED existed read `state`.
      const record = { key, value: target && { state: target === 'STOPPED' ? 'PAUSED' : target, 'state.v2': target } }
      return target === 'STOPPED' ? [noTasks, record] : [record]
    }
    case 'restart': {
      const { includeTasks, onlyFailed, task } = event.restart
      return [
        {
          key,
          value: { 'include-tasks': includeTasks, 'only-failed': onlyFailed, ...(task !== undefined && { task }) },
        },
      ]
    }
    case 'repairs':
      return [{ key, value: event.repairs as unknown as ValueObject }]
    case 'logger':
      return [{ key, value: { level: event.level } }]
  }
}

/** Undefined for a record that Millrace has no use for. Throws if it is malformed. */
export function decodeEvent({ key, value }: JsonRecord): ConfigEvent | undefined {
  const [type, prefix = ''] = Object.entries(PREFIXES).find(([, start]) => key.startsWith(start)) ?? []
  if (!type) return undefined
  if (value !== null && !isObject(value)) throw new Error('its value is not an object')
  const name = key.slice(prefix.length)
  if (type === 'config')
    return { type, name, config: value && configOf(name, value), declared: value?.declared === true }
  if (type === 'target') return { type, name, target: value && targetOf(value) }
  if (value === null) return undefined
  if (type === 'repairs') return { type, name, repairs: { ...NO_REPAIRS, ...value } }
  if (type === 'logger') return { type, name, level: value.level as LogLevel }
  const task = typeof value.task === 'number' ? value.task : undefined
  return {
    type: 'restart',
    name,
    restart: { includeTasks: value['include-tasks'] === true, onlyFailed: value['only-failed'] === true, task },
  }
}

function configOf(name: string, { properties }: ValueObject): Config {
  if (!isObject(properties)) throw new Error('it has no properties')
  return {
    ...(Object.fromEntries(Object.entries(properties).filter(([, value]) => typeof value === 'string')) as Config),
    name,
  }
}

function targetOf(value: ValueObject): TargetState {
  const state = value['state.v2'] ?? value.state
  if (state === 'STARTED' || state === 'PAUSED' || state === 'STOPPED') return state
  throw new Error('its target state is not known')
}

/** Reads a state as users write it, which says RUNNING where the topic says STARTED. */
export function initialTarget(written: string | null | undefined, member = 'initial_state'): TargetState | undefined {
  const state = written?.trim().toUpperCase()
  if (state === undefined || state === 'PAUSED' || state === 'STOPPED') return state
  if (state === 'RUNNING') return 'STARTED'
  throw new ConfigError(`${member} must be RUNNING, PAUSED or STOPPED`)
}
