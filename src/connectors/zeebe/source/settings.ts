import type { Problem, Settings } from '../../../api/index.ts'
import { checkGateway, gatewaySettings, tenantId } from '../gateway/settings.ts'
import { type JsonPath, compileJsonPath } from '../json-path/index.ts'
import { splitNames } from './names.ts'

export const sourceSettings = {
  'job.types': {
    type: 'list',
    default: 'kafka',
    parse: jobTypes,
    doc: 'The job types to take. Every task serves all of them.',
  },
  'job.header.topics': {
    type: 'string',
    default: 'kafka-topic',
    doc: "The task header that names a job's topics, separated by commas.",
  },
  'job.variables': {
    type: 'list',
    doc: 'The variables to send; all unless set. A task header of the same name narrows them further.',
  },
  'job.record.value': {
    type: 'string',
    choices: ['text', 'object', 'variables'],
    default: 'text',
    doc: 'The job as JSON text, as the Java connector writes it; the job as an object; or only its variables.',
  },
  'job.record.key': {
    type: 'string',
    parse: (text: string): { text: string; read: JsonPath } => ({ text, read: compileJsonPath(text) }),
    doc: "A JSONPath into the job as an object, such as `$.variables.orderId`. Unless set, the key is the job's key.",
  },
  'job.record.headers': {
    type: 'list',
    doc: 'The task headers to copy into Kafka headers. `*` is all but the two that this connector reads.',
  },
  'zeebe.client.worker.name': {
    type: 'string',
    aliases: ['zeebe.client.job.worker'],
    default: 'kafka-connector',
    doc: 'The worker name that Zeebe shows for the jobs.',
  },
  'zeebe.client.worker.maxJobsActive': {
    type: 'int',
    default: 100,
    min: 1,
    doc: 'The most jobs that one request activates.',
  },
  'zeebe.client.worker.tenantIds': {
    type: 'list',
    parse: (text: string): string[] => splitNames(text).map(tenantId),
    doc: 'The tenants to take jobs of, if more than the one in `zeebe.client.tenantId`.',
  },
  'zeebe.client.job.timeout': {
    type: 'long',
    default: 5000,
    min: 1,
    doc: 'Milliseconds until a job is offered to other workers. It is extended for as long as the task holds the job.',
  },
  'zeebe.client.job.pollinterval': {
    type: 'int',
    default: 100,
    min: 1,
    doc: 'Milliseconds between polls, only if the gateway has long polling turned off.',
  },
  ...gatewaySettings,
} as const

export type SourceSettings = Settings<typeof sourceSettings>

export function checkSource(settings: SourceSettings): Problem[] {
  const problems = checkGateway(settings)
  const key = 'zeebe.client.worker.tenantIds'
  const tenant = settings['zeebe.client.tenantId']
  if (tenant !== undefined && settings[key]?.includes(tenant) === false) {
    problems.push({ key, message: `${key} leaves out the tenant in zeebe.client.tenantId. Keep one of the two` })
  }
  return problems
}

function jobTypes(text: string): string[] {
  const types = splitNames(text)
  if (types.length === 0) throw new Error('must name at least one job type')
  return types
}
