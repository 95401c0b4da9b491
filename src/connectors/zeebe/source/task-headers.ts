import { type Header, RecordError, type Schema, parseJson } from '../../../api/index.ts'
import { splitNames } from './names.ts'
import type { SourceSettings } from './settings.ts'

/** What a service task's headers say about the records of its jobs. */
export interface TaskHeaders {
  readonly all: Readonly<Record<string, string>>
  readonly topics: readonly string[]
  /** Undefined lets all variables through. */
  readonly variables: ReadonlySet<string> | undefined
  readonly forKafka: readonly Header[]
}

export const STRING_SCHEMA: Schema = { type: 'string' }

const VARIABLES_HEADER = 'job.variables'
const TOPIC_NAME = /^(?!\.\.?$)[\w.-]{1,249}$/
const MAX_CACHED = 256

/** All jobs of a service task carry the same headers, so each text is read once. Throws a RecordError. */
export function taskHeaderReader(settings: SourceSettings): (json: string) => TaskHeaders {
  const cache = new Map<string, TaskHeaders>()
  return (json) => {
    let headers = cache.get(json)
    if (headers === undefined) {
      if (cache.size === MAX_CACHED) cache.clear()
      cache.set(json, (headers = readHeaders(json, settings)))
    }
    return headers
  }
}

function readHeaders(json: string, settings: SourceSettings): TaskHeaders {
  const all = parseJson(json) as Record<string, string>
  const variables = headerValue(all, VARIABLES_HEADER)
  return {
    all,
    topics: readTopics(all, settings['job.header.topics']),
    variables: variables === undefined ? undefined : new Set(splitNames(variables)),
    forKafka: Object.entries(all)
      .filter(([name]) => isCopied(name, settings))
      .map(([name, value]) => ({ key: name.trim(), value, schema: STRING_SCHEMA })),
  }
}

/** All names are checked before any record is sent, so that one slip does not leave the job on half of its topics. */
function readTopics(all: TaskHeaders['all'], header: string): string[] {
  const topics = splitNames(headerValue(all, header) ?? '')
  if (topics.length === 0) {
    throw new RecordError(
      `The task header "${header}" (job.header.topics) must name a Kafka topic, but is missing or empty`,
    )
  }
  const bad = topics.find((topic) => !TOPIC_NAME.test(topic))
  if (bad === undefined) return topics
  throw new RecordError(
    `The task header "${header}" names the topic ${JSON.stringify(bad.slice(0, 300))}, ` +
      'but a topic name has 1 to 249 letters, digits, dots, hyphens and underscores',
  )
}

function isCopied(name: string, settings: SourceSettings): boolean {
  const wanted = settings['job.record.headers'] ?? []
  if (wanted.some((other) => sameName(name, other))) return true
  return wanted.includes('*') && !sameName(name, VARIABLES_HEADER) && !sameName(name, settings['job.header.topics'])
}

/** A name typed as `Job.Variables` must not let every variable through. */
function headerValue(all: TaskHeaders['all'], name: string): string | undefined {
  const found = Object.hasOwn(all, name) ? name : Object.keys(all).find((other) => sameName(other, name))
  return found === undefined ? undefined : String(all[found] ?? '')
}

function sameName(one: string, other: string): boolean {
  return one.trim().toLowerCase() === other.trim().toLowerCase()
}
