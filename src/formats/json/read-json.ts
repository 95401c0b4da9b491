import { RecordError, type Value, decodeText, parseJson } from '../../api/index.ts'

/** Zero bytes are refused rather than read as null, which a sink could take for a delete. */
export function readJson(bytes: Buffer): Value {
  if (bytes.length === 0) throw new RecordError('It has zero bytes, which is neither JSON nor a tombstone')
  return parseJson(decodeText(bytes))
}
