import { call } from './http.ts'
import type * as t from './types.ts'

const LETTERS_PER_PAGE = 25

function connector(name: string, rest = ''): string {
  // A browser resolves these away, even when encoded, and the call would reach something else.
  if (name === '.' || name === '..') throw new Error(`A browser cannot address a connector named "${name}"`)
  return `connectors/${encodeURIComponent(name)}${rest}`
}

function plugin(name: string, rest: string): string {
  return `connector-plugins/${encodeURIComponent(name.trim())}${rest}`
}

function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return call('GET', path, undefined, signal)
}

function validate<T>(config: t.Config, query: string, signal?: AbortSignal): Promise<T> {
  const name = config.get('connector.class')
  if (!name?.trim()) throw new Error('The config has no connector.class')
  return call('PUT', plugin(name, `/config/validate${query}`), Object.fromEntries(config), signal)
}

export const api = {
  caller: (): Promise<t.Caller> => get('caller'),
  plugins: (signal: AbortSignal): Promise<t.Plugin[]> => get('connector-plugins?connectorsOnly=false', signal),
  definitions: (name: string, signal: AbortSignal): Promise<t.Definition[]> =>
    get(plugin(name, '/config?patterns=true'), signal),
  validate: (config: t.Config, signal?: AbortSignal): Promise<t.Validation> => validate(config, '', signal),
  testConnection: async (config: t.Config): Promise<t.ConnectionTest> =>
    (await validate<{ connection: t.ConnectionTest }>(config, '?connect=true')).connection,
  preview: (config: t.Config, stored?: string, records?: readonly t.Sample[], signal?: AbortSignal) =>
    call<t.Preview>('POST', 'preview', { config: Object.fromEntries(config), connector: stored, records }, signal),

  async statuses(this: void, signal: AbortSignal): Promise<t.Status[]> {
    const all = await get<Record<string, { status: t.Status }>>('connectors?expand=status', signal)
    return Object.values(all).map(({ status }) => status)
  },
  summaries: async (signal: AbortSignal): Promise<Map<string, t.ProgressSummary>> =>
    new Map(Object.entries(await get<Record<string, t.ProgressSummary>>('progress', signal))),

  status: (name: string, signal: AbortSignal): Promise<t.Status> => get(connector(name, '/status'), signal),
  progress: (name: string, signal: AbortSignal): Promise<t.Progress> => get(connector(name, '/progress'), signal),
  config: async (name: string, signal: AbortSignal): Promise<t.Config> =>
    new Map(Object.entries(await get<Record<string, string>>(connector(name, '/config'), signal))),
  deadLetters(name: string, before: string | undefined, signal: AbortSignal): Promise<t.DeadLetterPage> {
    const query = new URLSearchParams({ limit: String(LETTERS_PER_PAGE), ...(before && { before }) })
    return get(connector(name, `/dead-letters?${query}`), signal)
  },

  create: (config: t.Config): Promise<{ name: string }> =>
    call('POST', 'connectors', { name: config.get('name'), config: Object.fromEntries(config) }),
  async patch(name: string, changes: ReadonlyMap<string, string | null>): Promise<t.Config> {
    const body = Object.fromEntries(changes)
    const { config } = await call<{ config: Record<string, string> }>('PATCH', connector(name, '/config'), body)
    return new Map(Object.entries(config))
  },
  remove: (name: string): Promise<void> => call('DELETE', connector(name)),
  setState: (name: string, verb: 'pause' | 'resume' | 'stop'): Promise<void> =>
    call('PUT', connector(name, `/${verb}`)),
  restart: (name: string): Promise<unknown> => call('POST', connector(name, '/restart?includeTasks=true')),
  restartTask: (name: string, task: number): Promise<void> => call('POST', connector(name, `/tasks/${task}/restart`)),
  replay: (name: string, which?: { ids: string[] } | { from: string }): Promise<t.Replay> =>
    call('POST', connector(name, '/dead-letters/replay'), which),
  skip: (name: string, { topic, partition, offset }: t.Place): Promise<t.Skip> =>
    call('POST', connector(name, '/skip'), { topic, partition, offset }),
  rewind: (name: string, to: number, confirm: boolean): Promise<t.Rewind> =>
    call('POST', connector(name, '/rewind'), { to, ...(confirm && { confirm }) }),
}
