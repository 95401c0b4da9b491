import { ConfigError, errorKind, RecordError, RetriableError } from '../api/index.ts'
import { errorCodes } from './kafkajs.ts'
import type { TopicPartition } from './types.ts'

/** The error codes that we act on. */
export const Code = {
  offsetOutOfRange: 1,
  unknownTopic: 3,
  leaderNotAvailable: 5,
  metadataTooLarge: 12,
  coordinatorNotAvailable: 15,
  notCoordinator: 16,
  invalidTopic: 17,
  illegalGeneration: 22,
  inconsistentProtocol: 23,
  unknownMember: 25,
  invalidSessionTimeout: 26,
  rebalancing: 27,
  topicForbidden: 29,
  unsupportedMechanism: 33,
  topicExists: 36,
  outOfSequence: 45,
  duplicateSequence: 46,
  oldEpoch: 47,
  invalidTransactionState: 48,
  unknownTransactionalId: 49,
  invalidTransactionTimeout: 50,
  loginRefused: 58,
  unknownProducer: 59,
  groupNotEmpty: 68,
  groupNotFound: 69,
  memberIdRequired: 79,
  groupSubscribed: 86,
  fenced: 90,
} as const

// Too large (twice), a timestamp out of bounds, and a record that the topic refuses.
const RECORD = new Set([10, 18, 32, 87])
// No ACL for a topic, a group, the cluster or a transactional id.
const FORBIDDEN = [29, 30, 31, 53]
// Bad names, timeouts and topic settings; policies and limits; unsupported features.
const CONFIG = new Set([...FORBIDDEN, 12, 17, 23, 24, 26, 28, 35, 37, 38, 39, 40, 42, 43, 44, 50, 76, 81])
// Those that pass with time, although kafkajs does not list them so.
const RETRIABLE = new Set([8, 9, 51, 89, 100, 103])

/** What a broker's error code means, as one of the plugin API's kinds. `subject` is like `topic "orders"`. */
export function brokerError(code: number, subject: string, detail?: string): Error {
  const known = errorCodes.find((entry) => entry.code === code)
  const message = `Kafka answered ${known?.type ?? `error ${code}`} for ${subject}: ${detail || known?.message || 'no reason given'}`
  return Object.assign(new (classOf(code, known?.retriable))(message), { brokerCode: code })
}

function classOf(code: number, retriable = false): new (message: string) => Error {
  if (RECORD.has(code)) return RecordError
  if (CONFIG.has(code)) return ConfigError
  return retriable || RETRIABLE.has(code) ? RetriableError : Error
}

export function check(code: number, subject: string, detail?: string): void {
  if (code !== 0) throw brokerError(code, subject, detail)
}

export function hasCode(error: unknown, ...codes: number[]): boolean {
  const code = (error as { brokerCode?: number } | undefined)?.brokerCode
  return code !== undefined && codes.includes(code)
}

/** The broker refused our login or certificate, or we refused the broker's. */
export class HandshakeError extends ConfigError {}

/** Whether an ACL, a login or TLS was refused, which can be put right without a change of config. */
export function isAccessDenied(error: unknown): boolean {
  return error instanceof HandshakeError || hasCode(error, ...FORBIDDEN)
}

export function isRetriable(error: unknown): boolean {
  return errorKind(error) === 'retriable'
}

export function partitionName({ topic, partition }: TopicPartition): string {
  return `topic "${topic}" partition ${partition}`
}

export function closedError(): Error {
  return new Error('The Kafka client is closed')
}

/** Whether a commit was refused because the group has moved on. */
export function isStaleGeneration(error: unknown): boolean {
  return hasCode(error, Code.rebalancing, Code.illegalGeneration, Code.unknownMember, Code.groupNotFound)
}
