// The configs and records that both sides are given.
import { COUNTING_SINK, REPEATING_SOURCE } from './sides.ts'
import type { Target } from './target/index.ts'
import { CORRELATION_KEYS } from './target/plan.ts'
import type { Config } from './worker.ts'

export const JSON_WITH_SCHEMA = { 'value.converter': 'org.apache.kafka.connect.json.JsonConverter' }
export const PLAIN_JSON = { ...JSON_WITH_SCHEMA, 'value.converter.schemas.enable': 'false' }

export function gorseSink({ ports }: Target, topics: string): Config {
  return {
    'connector.class': 'io.gorse.gorse4j.connect.GorseSinkConnector',
    'gorse.endpoint': `http://127.0.0.1:${ports.http}`,
    'gorse.api.key': 'api_key',
    'gorse.entity': 'feedback',
    topics,
    ...PLAIN_JSON,
  }
}

/** About 160 bytes. Its value is its number, which is how the target knows it. */
export function click(number: number): Record<string, unknown> {
  return {
    feedback_type: 'click',
    user_id: `user-${number % 100_003}`,
    item_id: `item-${number % 9973}`,
    value: number,
    timestamp: `2025-04-23T09:${10 + (number % 50)}:${10 + (number % 47)}Z`,
    comment: 'seen on the front page, row 2',
  }
}

export function clickJson(number: number, changes?: object): string {
  return JSON.stringify(Object.assign(click(number), changes))
}

function gateway({ ports }: Target): Config {
  return {
    'zeebe.client.gateway.address': `127.0.0.1:${ports.grpc}`,
    'zeebe.client.security.plaintext': 'true',
    // Upstream's default of a second is too short for a cold JVM.
    'zeebe.client.requestTimeout': '10000',
  }
}

export function zeebeSink(target: Target, topics: string): Config {
  return { 'connector.class': 'io.zeebe.kafka.connect.ZeebeSinkConnector', topics, ...gateway(target), ...PLAIN_JSON }
}

/** About 160 bytes. */
export function paymentJson(number: number, changes?: object): string {
  return JSON.stringify({
    messageName: 'payment-received',
    correlationKey: `order-${number % CORRELATION_KEYS}`,
    timeToLive: 60_000,
    variables: { number, amount: (number % 500) + 0.25, currency: 'EUR', method: 'card' },
    ...changes,
  })
}

export function zeebeSource(target: Target, types: readonly string[]): Config {
  return {
    'connector.class': 'io.zeebe.kafka.connect.ZeebeSourceConnector',
    'job.types': types.join(','),
    'key.converter': 'org.apache.kafka.connect.converters.LongConverter',
    ...gateway(target),
  }
}

function reporting({ ports }: Target, records: number): Config {
  return { url: `http://127.0.0.1:${ports.http}`, records: String(records) }
}

export function countingSink(target: Target, topics: string, records: number): Config {
  return { 'connector.class': COUNTING_SINK, topics, ...reporting(target, records) }
}

export function repeatingSource(target: Target, topic: string, records: number): Config {
  return { 'connector.class': REPEATING_SOURCE, topic, ...reporting(target, records) }
}
