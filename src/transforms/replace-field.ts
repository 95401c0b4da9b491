import { isDeepStrictEqual } from 'node:util'
import type { FieldPath } from '../api/index.ts'
import { FIELD_SETTINGS, SettingError, defineSided, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { refuseMissedPaths } from './missed-path.ts'
import { type Planner, rebuild } from './plan.ts'
import { required } from './structs.ts'

export const replaceField = defineSided({
  name: 'ReplaceField',
  doc: 'Removes and renames fields.',
  settings: {
    exclude: { type: 'list', aliases: ['blacklist'], doc: 'Fields to remove. Wins over include.' },
    include: { type: 'list', aliases: ['whitelist'], doc: 'If set, the only fields to keep.' },
    renames: { type: 'list', doc: 'Pairs such as old:new. The other two settings use the old names.' },
    ...FIELD_SETTINGS,
  },
  open(settings, side) {
    const { exclude = [], include = [], renames = [] } = settings
    const excluded = exclude.map((field) => pathIn(settings, 'exclude', field))
    const edits = new Edits()
    for (const path of excluded) edits.at(path).drop = true
    edits.includeOnly(include.map((field) => pathIn(settings, 'include', field)))
    for (const pair of renames) {
      const names = pair.split(':').map((name) => name.trim())
      if (names.length !== 2 || names.includes('')) throw new SettingError('renames', `"${pair}" is not old:new`)
      const [from, to] = names.map((name) => pathIn(settings, 'renames', name)) as [FieldPath, FieldPath]
      if (to.length > 1 && !isDeepStrictEqual(from.slice(0, -1), to.slice(0, -1))) {
        throw new SettingError('renames', `"${pair}" would move a field, but it can only be renamed where it is`)
      }
      edits.at(from).rename = to.at(-1)
    }
    const planner: Planner = (schema) => required(planEdits(edits, schema, settings['replace.null.with.default']))
    return rebuild(side, refuseMissedPaths(excluded, settings['field.syntax.version'], planner))
  },
})
