import { type Header, inferValue } from '../api/index.ts'
import { FIELD_SETTINGS, PACKAGE, SettingError, defineBuiltIn, defineSided, nonEmpty, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { perSchema, rewrite, withHeaders } from './plan.ts'
import { planRead, required } from './structs.ts'

export const insertHeader = defineBuiltIn({
  name: `${PACKAGE}.InsertHeader`,
  doc: 'Appends a header to each record.',
  settings: {
    header: { type: 'string', required: true, doc: "The header's name." },
    'value.literal': { type: 'string', required: true, keepBlank: true, doc: 'Its value. The type is inferred.' },
  },
  open(settings) {
    const header: Header = { key: settings.header, ...inferValue(settings['value.literal']) }
    return (record) => withHeaders(record, [...record.headers, header])
  },
})

export const dropHeaders = defineBuiltIn({
  name: `${PACKAGE}.DropHeaders`,
  doc: 'Removes headers by name.',
  settings: { headers: { type: 'list', required: true, doc: 'The names to remove.' } },
  open(settings) {
    const names = new Set(nonEmpty('headers', settings.headers))
    const stays = (header: Header): boolean => !names.has(header.key)
    return (record) => withHeaders(record, record.headers.filter(stays))
  },
})

export const headerFrom = defineSided({
  name: 'HeaderFrom',
  doc: 'Copies or moves fields into headers.',
  settings: {
    fields: { type: 'list', required: true, doc: 'The fields to read.' },
    headers: { type: 'list', required: true, doc: 'A header name for each field, in the same order.' },
    operation: { type: 'string', required: true, choices: ['move', 'copy'], doc: 'Whether the fields are removed.' },
    ...FIELD_SETTINGS,
  },
  open(settings, side) {
    const defaults = settings['replace.null.with.default']
    const paths = nonEmpty('fields', settings.fields).map((field) => pathIn(settings, 'fields', field))
    if (settings.headers.length !== paths.length) throw new SettingError('headers', 'needs as many entries as fields')
    const readsFor = perSchema((schema) =>
      paths.map((path, index) => ({ key: settings.headers[index]!, plan: planRead(path, schema, defaults) })),
    )
    const edits = new Edits()
    for (const path of paths) edits.at(path).drop = true
    const remove = rewrite(side, (schema) => required(planEdits(edits, schema, defaults)))

    return (record) => {
      const value = side.value(record)
      if (value === null) return record
      const headers = [...record.headers]
      for (const { key, plan } of readsFor(side.schema(record))) {
        headers.push({ key, value: plan ? plan.apply(value) : null, schema: plan?.schema })
      }
      const copied = withHeaders(record, headers)
      return settings.operation === 'move' ? remove(copied) : copied
    }
  },
})
