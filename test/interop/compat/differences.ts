import { JAVA_ONLY_SINK } from '../../support/java-connect/twins.ts'
import type { Answer } from './side.ts'

/** Takes one difference out of a pair of answers, and nothing else. */
type Settle = (java: Answer, ours: Answer) => void

/** For a difference that changes the whole answer. Its requests give both status codes instead. */
const BY_CODE: Settle = () => {}
const TRANSPORT = ['date', 'server', 'connection', 'keep-alive', 'content-length', 'transfer-encoding', 'vary']
/** Tools match these, so an answer of ours must start as Java's does. */
const OPENINGS =
  /^(?:Connector configuration is invalid and contains the following|Failed to find any class that implements Connector and which name matches \w+|Connectors must be in the STOPPED state)/
const JAVA_ONLY_SETTING = /plugin\.version$|^converter\.type$/
const OWN_DEFAULT = /converter$|^errors\.retry\.delay\.max\.ms$|\.replication\.factor$/

/** The rows of the table in docs/rest-api.md, by their first cell. */
export const DIFFERENCES = {
  '`GET /`'(java, ours) {
    delete java.body.commit
    delete ours.body.commit
    delete ours.body.millrace_version
  },
  'More routes': BY_CODE,
  Headers(java, ours) {
    for (const { headers } of [java, ours]) for (const name of TRANSPORT) delete headers[name]
    ours.headers['content-type'] &&= ours.headers['content-type'].replace('; charset=utf-8', '')
    if (java.status === 405) delete ours.headers.allow
    if (java.status >= 400 && typeof java.body === 'string') {
      java.body = java.body.startsWith('{') ? JSON.parse(java.body) : { error_code: java.status, message: java.body }
      java.headers['content-type'] = 'application/json'
      delete java.headers['cache-control']
    }
  },
  'Media types': BY_CODE,
  '`OPTIONS`'(java, ours) {
    java.body = ''
    delete java.headers.allow
    delete java.headers['content-type']
    for (const { headers } of [java, ours]) {
      headers['access-control-allow-methods'] = headers['access-control-allow-methods']!.split(/, ?/).sort().join()
    }
  },
  'Foreign pages': BY_CODE,
  "A client's mistake": BY_CODE,
  Wording(java, ours) {
    const opening = OPENINGS.exec(java.body.message)?.[0] ?? ''
    if (ours.body.message.startsWith(opening)) java.body.message = ours.body.message
  },
  Names: BY_CODE,
  Limits: BY_CODE,
  'Null values': BY_CODE,
  Secrets(java) {
    const config = java.body.config ?? java.body
    config.secret = '[hidden]'
  },
  Warnings(_, ours) {
    delete ours.body.warnings
  },
  'Task configs'(java) {
    for (const { config } of java.body) delete config['task.class']
  },
  Traces(java, ours) {
    for (const task of [java, ours].flatMap(({ body }) => body.tasks ?? [body])) {
      if (task.state === 'FAILED') task.trace = /Broken on purpose/.exec(task.trace)![0]
      else delete task.trace
    }
  },
  'Paused from the start'(_, ours) {
    ours.body.tasks = ours.body.tasks.filter(({ state }) => state !== 'PAUSED' && state !== 'UNASSIGNED')
  },
  Plugins(java, ours) {
    const named = (plugin) =>
      `${plugin.class} ${plugin.type} ${plugin.class.startsWith('twins.') ? plugin.version : ''}`
    java.body = java.body
      .filter((plugin) => plugin.class !== JAVA_ONLY_SINK)
      .map(named)
      .sort()
    ours.body = ours.body
      .map(named)
      .filter((plugin) => java.body.includes(plugin))
      .sort()
  },
  'Descriptions of settings'(java, ours) {
    const theirs = essentials(java.body).filter(({ name }) => !JAVA_ONLY_SETTING.test(name))
    const mine = essentials(ours.body)
    java.body = { name: java.body.name, errors: java.body.error_count, settings: theirs }
    const settings = theirs.map(({ name }) => mine.find((setting) => setting.name === name))
    ours.body = { name: ours.body.name, errors: ours.body.error_count, settings }
  },
  Loggers(java, ours) {
    for (const answer of [java, ours]) answer.body = answer.body.root
  },
} satisfies Record<string, Settle>

export type Difference = keyof typeof DIFFERENCES

/** What both must say alike of each setting. A value that Java cannot parse, it shows as null. */
function essentials(body: Answer['body']): { name: string }[] {
  return (body.configs ?? body.map((definition) => ({ definition }))).map(({ definition, value }) => ({
    name: definition.name,
    members: [
      Object.keys(definition)
        .filter((member) => member !== 'order')
        .sort(),
      Object.keys(value ?? {}).sort(),
    ],
    type: { CLASS: 'STRING', SHORT: 'INT' }[definition.type] ?? definition.type,
    required: definition.required,
    errors: value?.errors.length,
    ...(!OWN_DEFAULT.test(definition.name) && {
      default: definition.default_value ?? '',
      value: value?.errors.length === 0 && (value.value ?? ''),
    }),
  }))
}
