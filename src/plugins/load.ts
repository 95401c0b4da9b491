import { dirname, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Plugin, errorMessage } from '../api/index.ts'
import { builtIns } from './built-ins.ts'
import { discover } from './discover.ts'
import { lendApi } from './lend-api.ts'
import { Registry } from './registry.ts'

interface Loaded {
  readonly registry: Registry
  /** What could not be loaded, and why. The worker carries on without it. */
  readonly failures: string[]
}

const IMPORT_DEADLINE_MS = 20_000
const KINDS = ['sink', 'source', 'converter', 'transform', 'predicate', 'event-reader', 'event-writer', 'event-factory']

export async function loadPlugins(paths: readonly string[] = []): Promise<Loaded> {
  const registry = new Registry()
  for (const plugin of builtIns) registry.add(plugin)
  const found = (await Promise.all(paths.map((path) => discover(resolve(path))))).flat()
  const modules = new Set(found.flatMap(({ module }) => module ?? []))
  const jarByFolder = new Map(found.flatMap(({ jar }) => (jar ? [[dirname(jar), jar] as const] : [])))
  const failures = [
    ...[...jarByFolder.values()].map((jar) => `Java plugins do not load, so ${jar} and any jars beside it are ignored`),
    ...found.flatMap(({ failure }) => failure ?? []),
  ]
  if (modules.size > 0) lendApi()
  for (const module of modules) {
    try {
      for (const plugin of await importPlugins(module)) registry.add(plugin)
    } catch (error) {
      failures.push(`The plugin ${module} did not load: ${errorMessage(error)}`)
    }
  }
  return { registry, failures }
}

function importInTime(path: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const late = new Error(`it was still loading after ${IMPORT_DEADLINE_MS / 1000} s`)
    const timer = setTimeout(reject, IMPORT_DEADLINE_MS, late)
    void import(pathToFileURL(path).href).then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** A module may export plugins under any names, alone or in arrays. */
async function importPlugins(path: string): Promise<Set<Plugin>> {
  const exported = (await importInTime(path)) as Record<string, unknown>
  const values = [...Object.values(exported), ...Object.values(exported.default ?? {})].flat()
  const plugins = values.filter((value): value is Plugin => KINDS.includes((value as Plugin | null)?.kind ?? ''))
  if (plugins.length === 0) throw new Error('it exports nothing made with defineSink, defineSource or the like')
  for (const { kind, name, ...rest } of plugins) {
    if (typeof name !== 'string' || name.trim() === '') throw new Error(`its ${kind} has no name`)
    if (typeof rest.open !== 'function') throw new Error(`${name} has no open function`)
  }
  return new Set(plugins)
}
