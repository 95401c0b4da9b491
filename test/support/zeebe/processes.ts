import { type Model, readBpmn } from './bpmn.ts'
import type { Jobs } from './jobs.ts'
import type { Keys } from './keys.ts'
import type { Messages } from './messages.ts'
import { rejected } from './refusal.ts'
import { checkVariables, mergeVariables } from './variables.ts'

export interface Definition {
  readonly bpmnProcessId: string
  readonly version: number
  readonly processDefinitionKey: string
  readonly tenantId: string
}

export interface Instance extends Definition {
  readonly processInstanceKey: string
  /** The instance's variables, once it has ended. */
  readonly ended: Promise<string>
}

/** Deploys and runs processes of one step, so that a client can make jobs and see messages arrive. */
export class Processes {
  readonly #deployed: (Definition & { model: Model })[] = []

  constructor(
    private readonly keys: Keys,
    private readonly jobs: Jobs,
    private readonly messages: Messages,
  ) {}

  deploy(xml: string, tenantId: string): Definition {
    let model: Model
    try {
      model = readBpmn(xml)
    } catch {
      throw rejected('CREATE', 'INVALID_ARGUMENT', 'The stand-in runs one service task or one message catch event')
    }
    const version = (this.#latest(model.id, tenantId)?.version ?? 0) + 1
    const definition = { bpmnProcessId: model.id, version, processDefinitionKey: this.keys.next(1), tenantId, model }
    this.#deployed.push(definition)
    return definition
  }

  start(bpmnProcessId: string, variables: string, tenantId: string): Instance {
    const definition = this.#latest(bpmnProcessId, tenantId)
    if (!definition)
      throw rejected('CREATE', 'NOT_FOUND', `Expected to find process '${bpmnProcessId}', but none found`)
    const { model, processDefinitionKey, version: processDefinitionVersion } = definition
    const { step, elementId } = model
    const partition = this.keys.nextPartition()
    const processInstanceKey = this.keys.next(partition)
    const ended = new Promise<string>((resolve) => {
      const onComplete = (added: string): void => resolve(mergeVariables(variables, checkVariables(added)))
      if (step.kind === 'task') {
        const origin = { bpmnProcessId, processDefinitionKey, processDefinitionVersion, processInstanceKey, elementId }
        this.jobs.create({ ...step, ...origin, partition, variables, tenantId, onComplete })
      } else {
        const correlationKey = String(JSON.parse(variables)[step.keyVariable])
        const correlate = (message: { variables: string }): void => onComplete(message.variables)
        this.messages.subscribe({ name: step.name, correlationKey, tenantId, bpmnProcessId, correlate })
      }
    })
    return { ...definition, processInstanceKey, ended }
  }

  #latest(bpmnProcessId: string, tenantId: string): (Definition & { model: Model }) | undefined {
    return this.#deployed.findLast((known) => known.bpmnProcessId === bpmnProcessId && known.tenantId === tenantId)
  }
}
