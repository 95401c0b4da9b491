import {
  RecordError,
  type Schema,
  type SourceMark,
  type SourceRecord,
  type Value,
  type ValueObject,
  parseJson,
  stringifyJson,
} from '../../../api/index.ts'
import type { ActivatedJob, Int64 } from '../gateway/protocol.ts'
import { jobAsObject, jobAsText } from './job-json.ts'
import type { SourceSettings } from './settings.ts'
import { STRING_SCHEMA, type TaskHeaders, taskHeaderReader } from './task-headers.ts'

/** Gives one record for each topic that the job names, or throws a RecordError. */
export type RecordMapper = (job: ActivatedJob) => SourceRecord[]

const INT64_SCHEMA: Schema = { type: 'int64' }
const partitions: SourceMark[] = []

export function recordMapper(settings: SourceSettings): RecordMapper {
  const readHeaders = taskHeaderReader(settings)
  const form = settings['job.record.value']
  const keyPath = settings['job.record.key']
  return (job) => {
    const headers = readHeaders(job.customHeaders)
    const content = new Content(job, headers)
    const key = keyPath ? keyAt(keyPath, content.object()) : job.key
    const value = form === 'text' ? content.text() : form === 'object' ? content.object() : content.variables()
    const event = {
      id: String(job.key),
      type: job.type,
      source: `/process/${encodeURIComponent(job.bpmnProcessId)}/${job.processInstanceKey}`,
      data: form === 'text' ? () => content.object() : undefined,
    }
    return headers.topics.map((topic) => ({
      topic,
      key,
      keySchema: keyPath ? undefined : INT64_SCHEMA,
      value,
      valueSchema: form === 'text' ? STRING_SCHEMA : undefined,
      headers: headers.forKafka,
      event,
      sourcePartition: partitionOf(job.key),
      sourceOffset: { key: job.key },
    }))
  }
}

/** A job's forms, all with only the variables that its task lets through. They are parsed only if need be. */
class Content {
  #variables: ValueObject | undefined

  constructor(
    private readonly job: ActivatedJob,
    private readonly headers: TaskHeaders,
  ) {}

  text(): string {
    return jobAsText(this.job, this.headers.variables ? stringifyJson(this.variables()) : this.job.variables)
  }

  object(): ValueObject {
    return jobAsObject(this.job, this.headers.all, this.variables())
  }

  variables(): ValueObject {
    return (this.#variables ??= pick(parseJson(this.job.variables) as ValueObject, this.headers.variables))
  }
}

function pick(variables: ValueObject, names: ReadonlySet<string> | undefined): ValueObject {
  return names ? Object.fromEntries(Object.entries(variables).filter(([name]) => names.has(name))) : variables
}

function keyAt(path: NonNullable<SourceSettings['job.record.key']>, job: ValueObject): Value {
  const key = path.read(job) ?? null
  if (key === null || (!path.read.definite && Array.isArray(key) && key.length === 0)) {
    throw new RecordError(`job.record.key: the job has nothing at ${path.text}`)
  }
  return key
}

/** A key holds its Zeebe partition in the bits above 51. */
function partitionOf(key: Int64): SourceMark {
  const partitionId = typeof key === 'number' ? Math.floor(key / 2 ** 51) : Number(key >> 51n)
  return (partitions[partitionId] ??= { partitionId })
}
