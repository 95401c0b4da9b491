import { XMLBuilder, XMLParser } from 'fast-xml-parser'

/** All that the stand-in knows of BPMN: a start event, one service task or message catch event, and an end. */
export type Step =
  | { kind: 'task'; type: string; headers: Record<string, string>; retries: number }
  | { kind: 'message'; name: string; keyVariable: string }

export interface Model {
  readonly id: string
  readonly elementId: string
  readonly step: Step
}

const ATTRIBUTES = { ignoreAttributes: false, attributeNamePrefix: '$' }

export function writeBpmn({ id, elementId, step }: Model): string {
  const process = {
    $id: id,
    $isExecutable: 'true',
    startEvent: { $id: 'start' },
    ...(step.kind === 'task'
      ? { serviceTask: { $id: elementId, extensionElements: taskExtensions(step) } }
      : { intermediateCatchEvent: { $id: elementId, messageEventDefinition: { $messageRef: 'message' } } }),
    endEvent: { $id: 'end' },
    sequenceFlow: [
      { $id: 'in', $sourceRef: 'start', $targetRef: elementId },
      { $id: 'out', $sourceRef: elementId, $targetRef: 'end' },
    ],
  }
  const message = step.kind === 'message' && {
    $id: 'message',
    $name: step.name,
    extensionElements: { 'zeebe:subscription': { $correlationKey: `=${step.keyVariable}` } },
  }
  return new XMLBuilder({ ...ATTRIBUTES, suppressBooleanAttributes: false }).build({
    definitions: {
      $xmlns: 'http://www.omg.org/spec/BPMN/20100524/MODEL',
      '$xmlns:zeebe': 'http://camunda.org/schema/zeebe/1.0',
      $id: 'definitions',
      $targetNamespace: 'urn:millrace:test',
      ...(message && { message }),
      process,
    },
  })
}

function taskExtensions({ type, retries, headers }: Step & { kind: 'task' }): object {
  const list = Object.entries(headers).map(([$key, $value]) => ({ $key, $value }))
  return {
    'zeebe:taskDefinition': { $type: type, $retries: retries },
    ...(list.length > 0 && { 'zeebe:taskHeaders': { 'zeebe:header': list } }),
  }
}

/** Throws on any model but the two above. */
export function readBpmn(xml: string): Model {
  const parser = new XMLParser({
    ...ATTRIBUTES,
    removeNSPrefix: true,
    trimValues: false,
    isArray: (tag) => tag === 'header',
  })
  const { process, message } = parser.parse(xml).definitions
  const { serviceTask: task, intermediateCatchEvent: event } = process
  if (task === undefined) {
    const keyVariable = message.extensionElements.subscription.$correlationKey.replace('=', '').trim()
    return { id: process.$id, elementId: event.$id, step: { kind: 'message', name: message.$name, keyVariable } }
  }
  const { taskDefinition, taskHeaders } = task.extensionElements
  const list: { $key: string; $value: string }[] = taskHeaders?.header ?? []
  const headers = Object.fromEntries(list.map(({ $key, $value }) => [$key, $value]))
  const retries = Number(taskDefinition.$retries ?? 3)
  return { id: process.$id, elementId: task.$id, step: { kind: 'task', type: taskDefinition.$type, headers, retries } }
}
