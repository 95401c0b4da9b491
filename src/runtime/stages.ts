import {
  type Closeable,
  ConfigError,
  type Converter,
  type ConverterContext,
  type PluginContext,
  type Transform,
} from '../api/index.ts'
import type { PluginIn, Registry } from '../plugins/registry.ts'
import { type Watch, openChain } from './chain.ts'
import type { Converters, Plan } from './plan/plan.ts'
import { blame } from './refusal.ts'

export interface OpenConverter {
  readonly role: keyof Converters
  readonly name: string
  readonly converter: Converter
}

/** The converters and transforms of a plan, opened. */
export interface Stages extends Record<keyof Converters, OpenConverter> {
  readonly transform: Transform
}

export async function openStages(
  plan: Plan,
  registry: Registry,
  context: PluginContext,
  own: (resource: Closeable) => void,
  watch?: Watch,
): Promise<Stages> {
  const open = async (role: keyof Converters): Promise<OpenConverter> => {
    const { plugin, settings } = plan.converters[role]
    const converter = await plugin.open(settings, converterContext(registry, context, role))
    own(converter)
    return { role, name: plugin.name, converter }
  }
  const transform = await openChain(plan.steps, context, watch)
  return { key: await open('key'), value: await open('value'), header: await open('header'), transform }
}

function converterContext(registry: Registry, base: PluginContext, role: keyof Converters): ConverterContext {
  const find = <K extends 'event-reader' | 'event-writer' | 'event-factory'>(kind: K, name: string): PluginIn<K> => {
    const plugin = registry.find(kind, name)
    if (!plugin) throw new ConfigError(registry.whyMissing(kind, name))
    return plugin
  }
  const context: ConverterContext = {
    ...base,
    role,
    fullName: (kind, name) => find(kind, name).name,
    openReader: async (name) => find('event-reader', name).open(base),
    openWriter: async (name) => find('event-writer', name).open(base),
    openFactory: async (name) => find('event-factory', name).open(context),
  }
  return context
}

export function converterFailure(error: unknown, { role, name }: OpenConverter, what: string): unknown {
  const stage = `${role.toUpperCase() as Uppercase<typeof role>}_CONVERTER` as const
  return blame(error, stage, name, `${role}.converter (${name.slice(name.lastIndexOf('.') + 1)}) cannot ${what}`)
}
