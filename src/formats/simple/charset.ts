import { RecordError, decodeText } from '../../api/index.ts'

export interface Charset {
  /** Throws if the bytes are not text in this encoding. */
  decode(this: void, bytes: Buffer): string
  encode(this: void, text: string): Buffer
}

const UTF8: Charset = { decode: decodeText, encode: (text) => Buffer.from(text) }

/** Gives undefined for an unknown name. Nothing is ever replaced by `?` or U+FFFD. */
export async function loadCharset(name: string): Promise<Charset | undefined> {
  if (/^utf-?8$/i.test(name)) return UTF8
  const { default: iconv } = await import('iconv-lite')
  if (/^(base64|hex)$/i.test(name) || !iconv.encodingExists(name)) return undefined
  // Java's UTF-16 is big-endian, and is written with a byte-order mark.
  const utf16 = /^utf-?16$/i.test(name)
  const decode = (bytes: Buffer): string =>
    iconv.decode(bytes, utf16 ? (bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-16be') : name)
  return {
    decode(bytes) {
      const text = decode(bytes)
      const broken = /^utf-?16/i.test(name) ? bytes.length % 2 === 1 : text.includes('\ufffd')
      if (broken) throw new RecordError(`Not valid ${name} text`)
      return text
    },
    encode(text) {
      const bytes = iconv.encode(text, utf16 ? 'utf-16be' : name, { addBOM: utf16 && text !== '' })
      if (decode(bytes) !== text) throw new RecordError(`The text has a character that ${name} lacks`)
      return bytes
    },
  }
}
