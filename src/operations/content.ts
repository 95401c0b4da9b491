import { isUtf8 } from 'node:buffer'
import { type ConnectRecord, type Value, stringifyJson } from '../api/index.ts'
import type { Scrub } from '../config/secrets.ts'
import type { OutgoingRecord } from '../kafka/index.ts'
import type { Content, ShownRecord, StoredRecord } from './answers.ts'

/** Of any one key, value or header. */
const SHOWN_LENGTH = 16_384
const SHOWN_HEADERS = 100

function contentOf(bytes: Buffer | null, scrub: Scrub): Content | null {
  if (bytes === null) return null
  const cut = bytes.length > SHOWN_LENGTH && { cut: true as const }
  if (isUtf8(bytes)) return { text: scrub(bytes.toString()).slice(0, SHOWN_LENGTH), ...cut }
  // Secrets can be in binary output too, as when a transform inserts one before an Avro converter.
  const clean = Buffer.from(scrub(bytes.toString('latin1')), 'latin1')
  return { base64: clean.toString('base64', 0, SHOWN_LENGTH), ...cut }
}

export function storedRecord({ key, value, headers = [] }: Omit<OutgoingRecord, 'topic'>, scrub: Scrub): StoredRecord {
  return {
    key: contentOf(key, scrub),
    value: contentOf(value, scrub),
    headers: headers
      .slice(0, SHOWN_HEADERS)
      .map((header) => ({ key: scrub(header.key), value: contentOf(header.value, scrub) })),
  }
}

export function shownJson(value: Value, scrub: Scrub): string {
  const text = scrub(stringifyJson(value))
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text
}

export function shownRecord({ topic, timestamp, key, value, headers }: ConnectRecord, scrub: Scrub): ShownRecord {
  return {
    topic: scrub(topic),
    timestamp,
    key: shownJson(key, scrub),
    value: shownJson(value, scrub),
    headers: headers
      .slice(0, SHOWN_HEADERS)
      .map((header) => ({ key: scrub(header.key), value: shownJson(header.value, scrub) })),
  }
}
