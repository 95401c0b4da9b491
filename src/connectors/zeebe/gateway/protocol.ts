import { createRequire } from 'node:module'
import protobuf from 'protobufjs'
import type { Method } from './errors.ts'
import { frame } from './frames.ts'

/** A 64-bit integer: a `number` while that is exact. */
export type Int64 = number | bigint

export interface PublishMessageRequest {
  readonly name: string
  readonly correlationKey: string
  /** Milliseconds. */
  readonly timeToLive: Int64
  readonly messageId?: string
  /** A JSON object as text. */
  readonly variables?: string
  /** If not the tenant of the settings. */
  readonly tenantId?: string
}

export interface ActivateJobsRequest {
  readonly type: string
  readonly worker: string
  /** Milliseconds until others may have the jobs. */
  readonly timeout: number
  readonly maxJobsToActivate: number
  /** Empty for all. */
  readonly fetchVariable?: readonly string[]
  /** If not the tenant of the settings. */
  readonly tenantIds?: readonly string[]
  /** Answer at once even if there are no jobs. */
  readonly noWait?: boolean
}

export interface FailJobRequest {
  readonly jobKey: Int64
  /** How many are left; none raises an incident. */
  readonly retries: number
  readonly errorMessage: string
}

export interface ActivatedJob {
  readonly key: Int64
  readonly type: string
  readonly processInstanceKey: Int64
  readonly bpmnProcessId: string
  readonly processDefinitionVersion: number
  readonly processDefinitionKey: Int64
  readonly elementId: string
  readonly elementInstanceKey: Int64
  /** A JSON object as text. */
  readonly customHeaders: string
  readonly worker: string
  readonly retries: number
  readonly deadline: Int64
  /** A JSON object as text. */
  readonly variables: string
  readonly tenantId: string
}

type DecodedJob = { [K in keyof ActivatedJob]: Int64 extends ActivatedJob[K] ? protobuf.Long : ActivatedJob[K] }

const root = protobuf.loadSync(createRequire(import.meta.url).resolve('@camunda8/sdk/dist/proto/zeebe.proto'))

function messageType(name: string): protobuf.Type {
  return root.lookupType(`gateway_protocol.${name}`)
}

const REQUESTS: Record<Method, protobuf.Type> = {
  Topology: messageType('TopologyRequest'),
  PublishMessage: messageType('PublishMessageRequest'),
  ActivateJobs: messageType('ActivateJobsRequest'),
  CompleteJob: messageType('CompleteJobRequest'),
  FailJob: messageType('FailJobRequest'),
  UpdateJobTimeout: messageType('UpdateJobTimeoutRequest'),
}
const JOBS = messageType('ActivateJobsResponse')

export function encodeRequest(method: Method, request: object): Buffer {
  return frame(REQUESTS[method].encode(request).finish())
}

export function decodeJobs(message: Buffer): ActivatedJob[] {
  const { jobs } = JOBS.decode(message) as unknown as { jobs: DecodedJob[] }
  return jobs.map((job) => ({
    key: fromLong(job.key),
    type: job.type,
    processInstanceKey: fromLong(job.processInstanceKey),
    bpmnProcessId: job.bpmnProcessId,
    processDefinitionVersion: job.processDefinitionVersion,
    processDefinitionKey: fromLong(job.processDefinitionKey),
    elementId: job.elementId,
    elementInstanceKey: fromLong(job.elementInstanceKey),
    customHeaders: job.customHeaders || '{}',
    worker: job.worker,
    retries: job.retries,
    deadline: fromLong(job.deadline),
    variables: job.variables || '{}',
    tenantId: job.tenantId,
  }))
}

/** protobufjs takes a number or two halves, and would write a bigint as zero. */
export function toLong(value: Int64): number | { low: number; high: number } {
  if (typeof value === 'number') return value
  return { low: Number(BigInt.asIntN(32, value)), high: Number(BigInt.asIntN(32, value >> 32n)) }
}

function fromLong({ low, high }: protobuf.Long): Int64 {
  const near = high * 2 ** 32 + (low >>> 0)
  return Number.isSafeInteger(near) ? near : (BigInt(high) << 32n) + BigInt(low >>> 0)
}
