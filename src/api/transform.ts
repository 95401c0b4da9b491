import type { Definition, PluginContext } from './plugin.ts'
import type { ConnectRecord } from './records.ts'
import type { SettingsDeclaration } from './settings.ts'

/** Gives the record, a changed copy (`{ ...record, value }`), or null to drop it. Any error refuses the record. */
export interface Transform {
  (record: ConnectRecord, fresh?: 'key' | 'value'): ConnectRecord | null
  /**
   * Says that this side of every result is a new object that nothing else holds. The next transform gets that as its
   * second argument, and may then change the object in place.
   */
  readonly fresh?: 'key' | 'value'
}

export type Predicate = (record: ConnectRecord) => boolean

export interface TransformPlugin<D extends SettingsDeclaration = SettingsDeclaration> extends Definition<
  D,
  PluginContext,
  Transform
> {
  readonly kind: 'transform'
}

export interface PredicatePlugin<D extends SettingsDeclaration = SettingsDeclaration> extends Definition<
  D,
  PluginContext,
  Predicate
> {
  readonly kind: 'predicate'
}

export function defineTransform<const D extends SettingsDeclaration>(
  definition: Definition<D, PluginContext, Transform>,
): TransformPlugin<D> {
  return { ...definition, kind: 'transform' }
}

export function definePredicate<const D extends SettingsDeclaration>(
  definition: Definition<D, PluginContext, Predicate>,
): PredicatePlugin<D> {
  return { ...definition, kind: 'predicate' }
}
