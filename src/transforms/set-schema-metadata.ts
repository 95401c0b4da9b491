import { RecordError } from '../api/index.ts'
import { DEFAULTS, SettingError, defineSided } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { type Planner, rewrite } from './plan.ts'

export const setSchemaMetadata = defineSided({
  name: 'SetSchemaMetadata',
  doc: "Sets the name or version of a struct's schema.",
  settings: {
    'schema.name': { type: 'string', doc: 'The new name.' },
    'schema.version': { type: 'int', doc: 'The new version.' },
    ...DEFAULTS,
  },
  open({ 'schema.name': name, 'schema.version': version, 'replace.null.with.default': defaults }, side) {
    if (name === undefined && version === undefined) throw new SettingError('schema.name', 'set it, or schema.version')
    const planner: Planner = (schema) => {
      if (!schema) throw new RecordError('There is no schema to change. Use a converter that reads schemas')
      return {
        schema: { ...schema, name: name ?? schema.name, version: version ?? schema.version },
        apply: planEdits(new Edits(), schema, defaults).apply,
      }
    }
    const transform = rewrite(side, planner, 'include')
    return (record) => (side.value(record) === null && !side.schema(record) ? record : transform(record))
  },
})
