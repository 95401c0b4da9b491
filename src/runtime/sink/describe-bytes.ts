import { isUtf8 } from 'node:buffer'

/** Says what bytes look like, to point at the right converter without copying record content into logs. */
export function describeBytes(bytes: Buffer | null): string {
  if (bytes === null) return 'null'
  if (bytes.length === 0) return 'zero bytes'
  const size = `${bytes.length} byte${bytes.length === 1 ? '' : 's'}`
  if (bytes[0] === 0 && bytes.length > 5 && bytes.length !== 8) {
    return `${size} that look like Schema Registry data, such as Avro, with schema id ${bytes.readUInt32BE(1)}`
  }
  const start = bytes.toString('utf8', 0, 200).trimStart()
  if (!isUtf8(bytes) || /[^\P{Cc}\s]/u.test(start)) return `${size} of binary data`
  if (/^\{\s*"schema"\s*:/.test(start)) return `${size} that look like JSON with a schema`
  if (/^[{["]/.test(start)) return `${size} that look like JSON`
  return `${size} of ${start.startsWith('<') ? 'XML' : 'plain text'}`
}
