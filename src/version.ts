import { readFileSync } from 'node:fs'

export const { version: VERSION } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')) as {
  version: string
}

/** The release of Kafka Connect whose REST API is served. Tools decide what to call by it. */
export const CONNECT_VERSION = '4.4.0'
