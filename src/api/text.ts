import { RecordError } from './errors.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Decodes UTF-8, dropping a byte-order mark. Anything else is a RecordError rather than replacement characters. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes)
  } catch {
    throw new RecordError('Not valid UTF-8 text')
  }
}
