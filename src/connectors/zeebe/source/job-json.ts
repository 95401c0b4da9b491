import type { Value, ValueObject } from '../../../api/index.ts'
import type { ActivatedJob } from '../gateway/protocol.ts'

const quote = JSON.stringify

/**
 * What Camunda's Java client gives for `ActivatedJob.toJson()`, member for member. The gateway's JSON is
 * spliced in as it came, which keeps every digit and saves parsing it.
 */
export function jobAsText(job: ActivatedJob, variables: string): string {
  return (
    `{"key":${job.key},"type":${quote(job.type)},"customHeaders":${job.customHeaders}` +
    `,"processInstanceKey":${job.processInstanceKey},"bpmnProcessId":${quote(job.bpmnProcessId)}` +
    `,"processDefinitionVersion":${job.processDefinitionVersion},"processDefinitionKey":${job.processDefinitionKey}` +
    `,"elementId":${quote(job.elementId)},"elementInstanceKey":${job.elementInstanceKey}` +
    `,"tenantId":${quote(job.tenantId)},"worker":${quote(job.worker)},"retries":${job.retries}` +
    `,"deadline":${job.deadline},"variables":${quote(variables)},"variablesAsMap":${variables}}`
  )
}

/** The same members, with the variables given once, as an object. */
export function jobAsObject(job: ActivatedJob, customHeaders: ValueObject, variables: Value): ValueObject {
  return {
    key: job.key,
    type: job.type,
    customHeaders,
    processInstanceKey: job.processInstanceKey,
    bpmnProcessId: job.bpmnProcessId,
    processDefinitionVersion: job.processDefinitionVersion,
    processDefinitionKey: job.processDefinitionKey,
    elementId: job.elementId,
    elementInstanceKey: job.elementInstanceKey,
    tenantId: job.tenantId,
    worker: job.worker,
    retries: job.retries,
    deadline: job.deadline,
    variables,
  }
}
