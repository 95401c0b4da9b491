import type { Plugin } from '../api/index.ts'
import { likelyText } from '../config/settings.ts'

/** The place in a config where a plugin is named. Sinks and sources share one. */
export type Slot = Exclude<Plugin['kind'], 'sink' | 'source'> | 'connector'
export type PluginIn<S extends Slot> = Extract<Plugin, { kind: S extends 'connector' ? 'sink' | 'source' : S }>

function slotOf({ kind }: Plugin): Slot {
  return kind === 'sink' || kind === 'source' ? 'connector' : kind
}

/** The form in which a name is looked up, and in which workers tell each other what they have. */
export function lookupKey(slot: Slot, name: string): string {
  return `${slot}:${name.trim().toLowerCase()}`
}

function shortNames({ name }: Plugin): string[] {
  const simple = name.slice(name.lastIndexOf('.') + 1)
  return [simple, simple.replace(/(?<=.)(?:Connector|Converter)$/, '')]
}

export class Registry {
  private readonly plugins: Plugin[] = []
  private readonly exact = new Map<string, Plugin>()
  private readonly short = new Map<string, Set<Plugin>>()

  /** Throws if the name is taken. */
  add(plugin: Plugin): void {
    const slot = slotOf(plugin)
    const names = [plugin.name, ...(plugin.aliases ?? [])]
    const taken = names.find((name) => this.exact.has(lookupKey(slot, name)))
    if (taken) throw new Error(`there is already a ${slot} named ${taken}`)
    this.plugins.push(plugin)
    for (const name of names) this.exact.set(lookupKey(slot, name), plugin)
    for (const key of shortNames(plugin).map((name) => lookupKey(slot, name))) {
      this.short.set(key, (this.short.get(key) ?? new Set()).add(plugin))
    }
  }

  all(): readonly Plugin[] {
    return this.plugins
  }

  /** By full name, alias, or a short name that only one plugin has; in any letter case. */
  find<S extends Slot>(slot: S, name: string): PluginIn<S> | undefined {
    return this.byKey(lookupKey(slot, name)) as PluginIn<S> | undefined
  }

  /** Every lookup key that finds a plugin. */
  keys(): string[] {
    return [...new Set([...this.exact.keys(), ...this.short.keys()])].filter((key) => this.byKey(key))
  }

  /** Explains a name that `find` does not know. */
  whyMissing(slot: Slot, name: string): string {
    const rivals = [...(this.short.get(lookupKey(slot, name)) ?? [])].map((plugin) => plugin.name)
    if (rivals.length > 1) return `More than one ${slot} matches ${name}. Use the full name: ${rivals.join(', ')}`
    const present = this.plugins.filter((plugin) => slotOf(plugin) === slot)
    const names = present.map((plugin) => plugin.name)
    if (slot === 'connector') {
      // Tools match the start of this text.
      return `Failed to find any class that implements Connector and which name matches ${name}, available connectors are: ${names.join(', ')}`
    }
    const likely = likelyText([...names, ...present.flatMap(shortNames)], name)
    const advice = likely
      ? `Did you mean ${likely}?`
      : 'Java classes do not load; plugin.path takes JavaScript plugins.'
    return `There is no ${slot.replace('-', ' ')} named ${name}. ${advice}`
  }

  private byKey(key: string): Plugin | undefined {
    const [only, rival] = this.short.get(key) ?? []
    return this.exact.get(key) ?? (rival ? undefined : only)
  }
}
