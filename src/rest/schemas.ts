// The shapes of requests and answers. They check requests, and the OpenAPI spec is made from them.

type Schema = Record<string, unknown>

export const text = { type: 'string' }
export const integer = { type: 'integer' }
export const flag = { type: 'boolean' }

export function nullable(schema: Schema): Schema {
  return { ...schema, type: [schema.type, 'null'].flat() }
}

export function list(items: Schema): Schema {
  return { type: 'array', items }
}

export function map(values: Schema): Schema {
  return { type: 'object', additionalProperties: values }
}

export function object(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } }
}

export function answer(description: string, schema: Schema = { type: 'null' }): Schema {
  return { description, ...schema }
}

export const failure = object({ error_code: integer, message: text })

const name = { ...text, description: "The connector's name, percent-encoded." }
export const nameParams = object({ name })
export const taskParams = object({ name, task: { ...integer, minimum: 0 } })

export const configBody = {
  ...map({ description: 'Text, a number or a boolean.' }),
  examples: [
    {
      'connector.class': 'GorseSink',
      topics: 'feedback',
      'gorse.endpoint': 'http://127.0.0.1:8088',
      'gorse.api.key': 'key',
    },
  ],
}
export const config = map(text)
export const taskId = object({ connector: text, task: integer })
const connectorType = { ...text, enum: ['source', 'sink', 'unknown'] }
export const warnings = { ...list(text), description: 'What is accepted but has no effect. Left out if there is none.' }
export const info = object({ name: text, config, tasks: list(taskId), type: connectorType }, { warnings })

const state = {
  state: { ...text, enum: ['UNASSIGNED', 'RUNNING', 'PAUSED', 'FAILED', 'RESTARTING', 'STOPPED'] },
  worker_id: text,
  version: nullable(text),
}
const trace = { trace: { ...text, description: 'Why it failed, is unassigned, or is running but not delivering.' } }
export const taskStatus = object({ id: integer, ...state }, trace)
export const status = object({
  name: text,
  connector: object(state, trace),
  tasks: list(taskStatus),
  type: connectorType,
})

/** Clients spell a flag in a URL in any letter case, as Java allows. */
export function isTrue(word: string | undefined): boolean {
  return word?.trim().toLowerCase() === 'true'
}

/** A request body with these optional members, where a mistyped one must not be taken for none. */
export function only(members: Record<string, Schema>): Schema {
  return { ...object({}, members), additionalProperties: false }
}

export const place = { topic: text, partition: integer, offset: integer }
const content = nullable(object({}, { text, base64: text, cut: flag }))
export const storedRecord = { key: content, value: content, headers: list(object({ key: text, value: content })) }
