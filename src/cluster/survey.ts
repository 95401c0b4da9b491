import { type Problem, errorMessage } from '../api/index.ts'
import { type Config, errorsOf } from '../config/settings.ts'
import { silentLog } from '../config/silent-log.ts'
import { type Admin, type ClientOptions, createAdmin } from '../kafka/index.ts'
import type { Planner } from '../runtime/plan/planner.ts'
import { openAppender } from './appender.ts'
import { ConfigLog } from './config-log.ts'
import { readConnectorFiles } from './connector-files.ts'
import { STORES, type Store, inspectTopic, missingTopic, topicOf } from './internal-topics.ts'
import { requireOwnGroup } from './preflight.ts'

export interface Finding {
  readonly level: 'ok' | 'warning' | 'error'
  readonly text: string
}

const READ_PATIENCE_MS = 60_000

export function findingsOf(problems: readonly Problem[], about = ''): Finding[] {
  return problems.map(({ message, warning }) => ({ level: warning ? 'warning' : 'error', text: about + message }))
}

/** Looks at Kafka and the stored connectors as a starting worker would, and changes nothing. */
export async function* survey(
  planner: Planner,
  connection: Omit<ClientOptions, 'log' | 'clientId'>,
): AsyncGenerator<Finding> {
  const { settings } = planner.worker
  const client = { clientId: 'millrace-check', log: silentLog, ...connection }
  const admin = createAdmin(client)
  const appender = openAppender(client, settings)
  const configs = new ConfigLog(client, topicOf(settings, 'config'))
  try {
    const reached = await finding(
      async () => `Kafka answers at ${client.brokers.join(', ')}; its cluster id is ${await admin.clusterId()}`,
    )
    yield reached
    if (reached.level === 'error') return
    const group = settings['group.id']
    // Java workers are expected here, since the check comes before they are stopped.
    yield await finding(() => requireOwnGroup(admin, group).then(() => `The group ${group} can be joined`), 'warning')
    for (const store of STORES) yield await finding(() => describeTopic(admin, planner, store))
    if (settings['config.storage.fencing'] === 'transaction') {
      yield await finding(() => appender.probe().then(() => 'Transactions can be used to write configs'))
    }
    if (await admin.partitionCount(topicOf(settings, 'config')).catch(() => undefined)) {
      const read = (): Promise<void> => configs.replay(AbortSignal.timeout(READ_PATIENCE_MS))
      yield await finding(() => read().then(() => `Stored connectors: ${configs.state.connectors.size}`))
      for (const { name, config } of configs.state.connectors.values())
        yield* await judge(planner, `Connector ${name}`, config)
    }
  } finally {
    await Promise.all([admin.close(), appender.close(), configs.log.close()])
  }
}

export async function* surveyFiles(planner: Planner, folder: string): AsyncGenerator<Finding> {
  try {
    const { declarations, problems } = await readConnectorFiles(folder)
    for (const text of problems) yield { level: 'error', text }
    for (const { name, config } of declarations) yield* await judge(planner, `The file of ${name}`, { ...config, name })
  } catch (error) {
    yield { level: 'error', text: `Cannot read connectors.path: ${errorMessage(error)}` }
  }
}

async function finding(look: () => Promise<string>, otherwise: Finding['level'] = 'error'): Promise<Finding> {
  try {
    return { level: 'ok', text: await look() }
  } catch (error) {
    return { level: otherwise, text: errorMessage(error) }
  }
}

async function describeTopic(admin: Admin, { worker: { settings } }: Planner, store: Store): Promise<string> {
  const name = topicOf(settings, store)
  if (await inspectTopic(admin, store, name)) return `The ${store} topic ${name} is usable`
  if (!settings['internal.topics.automatic.creation.enable']) throw missingTopic(store, name)
  return `The ${store} topic ${name} does not exist yet, and would be created`
}

async function judge(planner: Planner, what: string, config: Config): Promise<Finding[]> {
  const { problems } = await planner.check(config)
  const errors = findingsOf(errorsOf(problems), `${what} would not run: `)
  const warnings = findingsOf(
    problems.filter(({ warning }) => warning),
    `${what}: `,
  )
  return [...(errors.length > 0 ? errors : [{ level: 'ok' as const, text: `${what} would run` }]), ...warnings]
}
