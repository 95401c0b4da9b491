import {
  ConfigError,
  type FieldPath,
  type FieldSyntax,
  type Problem,
  type Settings,
  type SettingsDeclaration,
  type Transform,
  type TransformPlugin,
  defineTransform,
  errorMessage,
  parseFieldPath,
} from '../api/index.ts'
import { KEY, type Side, VALUE } from './plan.ts'

export const PACKAGE = 'org.apache.kafka.connect.transforms'

export const SYNTAX = {
  'field.syntax.version': {
    type: 'string',
    choices: ['V1', 'V2'],
    default: 'V1',
    doc: 'V1: a field is one top-level name. V2: it is a dotted path.',
  },
} as const

export const DEFAULTS = {
  'replace.null.with.default': { type: 'boolean', default: true, doc: "A null field takes its schema's default." },
} as const

export const FIELD_SETTINGS = { ...SYNTAX, ...DEFAULTS }

/** A fault that shows only when settings are read together. */
export class SettingError extends ConfigError {
  constructor(
    readonly key: string,
    message: string,
  ) {
    super(`${key}: ${message}`)
  }
}

/** Blames a setting for whatever `read` throws. */
export function reading<T>(key: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw new SettingError(key, errorMessage(error))
  }
}

export function pathIn(
  settings: { readonly 'field.syntax.version': FieldSyntax },
  key: string,
  text: string,
): FieldPath {
  return reading(key, () => parseFieldPath(text, settings['field.syntax.version']))
}

export function nonEmpty<T>(key: string, list: T[]): T[] {
  if (list.length === 0) throw new SettingError(key, 'needs at least one entry')
  return list
}

interface BuiltIn<D extends SettingsDeclaration, Rest extends unknown[]> {
  readonly name: string
  readonly aliases?: readonly string[]
  readonly doc: string
  readonly settings: D
  open(this: void, settings: Settings<D>, ...rest: Rest): Transform
}

/** Opening has no side effects, so validation just tries it. */
export function defineBuiltIn<const D extends SettingsDeclaration>(builtIn: BuiltIn<D, []>): TransformPlugin<D> {
  const check = (settings: Settings<D>): Problem[] => {
    try {
      builtIn.open(settings)
      return []
    } catch (error) {
      if (!(error instanceof SettingError)) throw error
      return [{ key: error.key, message: error.message }]
    }
  }
  return defineTransform({ ...builtIn, check })
}

/** Defines the `$Key` and `$Value` classes of one of Kafka's transforms. */
export function defineSided<const D extends SettingsDeclaration>(builtIn: BuiltIn<D, [Side]>): TransformPlugin<D>[] {
  return Object.entries({ Key: KEY, Value: VALUE }).map(([suffix, side]) =>
    defineBuiltIn({
      ...builtIn,
      name: `${PACKAGE}.${builtIn.name}$${suffix}`,
      open: (settings) => builtIn.open(settings, side),
    }),
  )
}
