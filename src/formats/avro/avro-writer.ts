import { type Awaitable, type Converter, RecordError, type Schema, type Value, stringifyJson } from '../../api/index.ts'
import { andThen } from '../and-then.ts'
import { ANYTHING } from './anything.ts'
import { AsyncCache } from './async-cache.ts'
import { type AvroType, parseAvro, presentBranches } from './avro-type.ts'
import { type FrameWriter, frameWriter } from './framing.ts'
import { avroSchemaOf, checkedName, scrubbedName } from './from-connect.ts'
import type { SchemaRegistry } from './registry.ts'
import type { AvroSettings } from './settings.ts'

/** Stands for "no schema" as the key of a WeakMap. */
const SCHEMALESS: Schema = { type: 'struct' }

interface Target {
  readonly id: number
  readonly write: FrameWriter
}

export function avroWriter(
  settings: AvroSettings,
  registry: SchemaRegistry,
  role: 'key' | 'value',
  dryRun = false,
): Converter['write'] {
  const register = settings['auto.register.schemas']
  const fixedId = register ? -1 : settings['use.schema.id']
  const useLatest = !register && settings['use.latest.version']
  const keepNulls = settings['ignore.default.for.nullables']
  const strategy = settings[`${role}.subject.name.strategy`]
  const targets = new AsyncCache<string, Target>(settings['schemas.cache.config'])
  const shortcuts = new WeakMap<Schema, Map<string, Target>>()
  const spell = (name: string): string =>
    settings['scrub.invalid.names'] ? scrubbedName(name) : checkedName(name, `${role}.converter.scrub.invalid.names`)
  const target = (id: number, type: AvroType): Target => ({ id, write: frameWriter(type, keepNulls) })

  function subjectOf(topic: string, registered: () => Value): string {
    if (strategy === 'TopicNameStrategy') return `${topic}-${role}`
    const [type] = presentBranches(parseAvro(registered()))
    if (type?.kind === 'record') return strategy === 'RecordNameStrategy' ? type.name : `${topic}-${type.name}`
    throw new RecordError(`${strategy} needs a struct. Change ${role}.converter.${role}.subject.name.strategy`)
  }

  function find(schema: Schema | undefined, topic: string): Awaitable<Target> {
    if (fixedId >= 0) return targets.get('', async () => target(fixedId, await registry.byId(fixedId)))
    const registered = (): Value =>
      schema ? avroSchemaOf(schema, { metadata: settings['connect.meta.data'], spell }) : ANYTHING
    const subject = subjectOf(topic, registered)
    if (useLatest) return targets.get(subject, () => registry.latest(subject).then(({ id, type }) => target(id, type)))
    // The same layout, but with the field names and defaults that the values go by.
    const own = schema ? avroSchemaOf(schema, { metadata: true, spell: (name) => name }) : ANYTHING
    return targets.get(`${subject}\n${stringifyJson(own)}`, async () => {
      // A preview registers nothing, and shows id 0 in place of the one that the registry would give.
      if (dryRun && register) return target(0, parseAvro(own))
      const id = await registry.idOf(subject, stringifyJson(registered()), register, settings['normalize.schemas'])
      return target(id, parseAvro(own))
    })
  }

  return (value, schema, { record }) => {
    if (value === null) return null
    let byTopic = shortcuts.get(schema ?? SCHEMALESS)
    if (!byTopic) shortcuts.set(schema ?? SCHEMALESS, (byTopic = new Map()))
    const known = byTopic.get(record.topic)
    if (known) return known.write(known.id, value)
    return andThen(find(schema, record.topic), (found) => {
      if (byTopic.size >= settings['schemas.cache.config']) byTopic.clear()
      byTopic.set(record.topic, found)
      return found.write(found.id, value)
    })
  }
}
