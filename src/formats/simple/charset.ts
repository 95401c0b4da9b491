import { RecordError, decodeText } from '../../api/index.ts'

interface Charset {
  /** Throws if the bytes are not text in this encoding. */
  decode(this: void, bytes: Buffer): string
  encode(this: void, text: string): Buffer
}

const UTF8: Charset = { decode: decodeText, encode: (text) => Buffer.from(text) }

/** Gives undefined for an unknown name. Nothing is ever replaced by `?` or U+FFFD. */
export async function loadCharset(name: string): Promise<Charset | undefined> {
  if (/^utf-?8$/i.test(name)) return UTF8
  const lenient = await lenientCharset(name)
  if (!lenient) return undefined
  const isWide = /^utf-?16/i.test(name)
  return {
    decode(bytes) {
      const text = lenient.decode(bytes)
      if (isWide ? bytes.length % 2 === 1 : text.includes('\ufffd')) throw new RecordError(`Not valid ${name} text`)
      return text
    },
    encode(text) {
      const bytes = lenient.encode(text)
      if (lenient.decode(bytes) !== text) throw new RecordError(`The text has a character that ${name} lacks`)
      return bytes
    },
  }
}

async function lenientCharset(name: string): Promise<Charset | undefined> {
  // iconv-lite follows browsers, which take these two for windows-1252.
  const latin1 = {
    decode: (bytes: Buffer) => bytes.toString('latin1'),
    encode: (text: string) => Buffer.from(text, 'latin1'),
  }
  if (/^(?:iso[-_]?8859[-_]1|latin-?1)$/i.test(name)) return latin1
  if (/^(?:us-)?ascii$/i.test(name))
    return { ...latin1, decode: (bytes) => latin1.decode(bytes).replace(/[\x80-\xff]/g, '\ufffd') }
  const { default: iconv } = await import('iconv-lite')
  if (/^utf-?16$/i.test(name)) {
    // Java's UTF-16 is big-endian unless marked, and is written with a mark.
    return {
      decode: (bytes) => iconv.decode(bytes, bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-16be'),
      encode: (text) => iconv.encode(text, 'utf-16be', { addBOM: text !== '' }),
    }
  }
  if (/^(?:base64|hex)$/i.test(name) || !iconv.encodingExists(name)) return undefined
  return { decode: (bytes) => iconv.decode(bytes, name), encode: (text) => iconv.encode(text, name) }
}
