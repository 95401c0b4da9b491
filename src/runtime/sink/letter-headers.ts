import type { Position, RawHeader } from '../../api/index.ts'
import type { TaskId } from '../task.ts'

/** What became of a refused record, which a replay must know. */
export interface Fate {
  /** It failed the task, which will read it again. */
  readonly held: boolean
  /** The entries that are not stored, if others are. */
  readonly elements?: readonly number[]
}

interface Context extends Fate {
  readonly origin: Position
  readonly id: TaskId
  readonly stage: string
  readonly plugin: string
  readonly errorName: string
  readonly message: string
  readonly stack: string
}

const PREFIX = '__connect.errors.'
const ELEMENTS = 'millrace.unstored.elements'
/** Ends the message, so that the set of headers stays Kafka Connect's. */
const HELD = ' (This stopped the task.)'

export function letterHeaders({ origin, id, held, elements, ...rest }: Context): RawHeader[] {
  const connects = Object.entries({
    topic: origin.topic,
    partition: origin.partition,
    offset: origin.offset,
    'connector.name': id.connector,
    'task.id': id.task,
    stage: rest.stage,
    'class.name': rest.plugin,
    'exception.class.name': rest.errorName,
    'exception.message': held ? rest.message + HELD : rest.message,
    'exception.stacktrace': rest.stack,
  }).map(([key, value]) => [PREFIX + key, value] as const)
  return [...connects, ...(elements ? [[ELEMENTS, elements.join()] as const] : [])].map(([key, value]) => ({
    key,
    value: Buffer.from(String(value)),
  }))
}

export interface Explanation extends Fate {
  /** The record's own. */
  readonly headers: readonly RawHeader[]
  readonly origin?: Position
  readonly connector?: string
  readonly stage?: string
  readonly message?: string
}

/** Reads a letter of ours or Java's. A record that was itself read from a dead-letter topic keeps its earlier context. */
export function readLetterHeaders(all: readonly RawHeader[]): Explanation {
  const start = all.findLastIndex(({ key }) => key === `${PREFIX}topic`)
  if (start === -1) return { headers: all, held: false }
  const added = new Map(all.slice(start).map(({ key, value }) => [key.replace(PREFIX, ''), value?.toString()]))
  const [topic, message] = [added.get('topic'), added.get('exception.message')]
  const [partition, offset] = [Number(added.get('partition') || NaN), Number(added.get('offset') || NaN)]
  return {
    headers: all.slice(0, start),
    origin: topic && Number.isInteger(partition) && Number.isInteger(offset) ? { topic, partition, offset } : undefined,
    connector: added.get('connector.name'),
    stage: added.get('stage'),
    message,
    held: message?.endsWith(HELD) ?? false,
    elements: added.get(ELEMENTS)?.split(',').map(Number),
  }
}
