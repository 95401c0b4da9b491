// Replaces a field with its keyed hash, so that records can still be joined on it.
import { createHmac } from 'node:crypto'
import { RecordError, defineTransform, getMember, isObject, kindOf } from 'millrace'

export default defineTransform({
  name: 'example.HashField',
  version: '1.0.0',
  settings: {
    field: { type: 'string', required: true, doc: 'The text field of the value to hash.' },
    secret: { type: 'password', required: true, doc: 'The key of the hash.' },
  },
  open:
    ({ field, secret }) =>
    (record) => {
      const { value } = record
      if (value === null) return record
      if (!isObject(value)) throw new RecordError(`The value must be an object, but is ${kindOf(value)}`)
      const text = getMember(value, field)
      if (typeof text !== 'string') throw new RecordError(`${field} must be text, but is ${kindOf(text)}`)
      return { ...record, value: { ...value, [field]: createHmac('sha256', secret).update(text).digest('hex') } }
    },
})
