/** gRPC's status codes, each at its number. */
export const GRPC_CODES = [
  'OK',
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
] as const

export type GrpcCode = (typeof GRPC_CODES)[number]

export type Method = 'Topology' | 'PublishMessage' | 'ActivateJobs' | 'CompleteJob' | 'FailJob' | 'UpdateJobTimeout'

const PASSING: ReadonlySet<GrpcCode> = new Set([
  'CANCELLED',
  'DEADLINE_EXCEEDED',
  'RESOURCE_EXHAUSTED',
  'ABORTED',
  'UNAVAILABLE',
  'DATA_LOSS',
])

/** gRPC reports a message over the size limit with the code of backpressure, so only the words tell them apart. */
const TOO_LARGE = /exceeds maximum size|larger than max|too large/i

/** How a call ended, if not well. */
export interface Failure {
  readonly code: GrpcCode
  /** The gateway's own words, or what went wrong on the way to it. */
  readonly details: string
}

export const GIVEN_UP: Failure = { code: 'CANCELLED', details: 'the call was given up' }
export const CLOSED: Failure = { code: 'CANCELLED', details: 'the client is closed' }

export class GrpcError extends Error implements Failure {
  override readonly name = 'GrpcError'
  readonly code: GrpcCode
  readonly details: string

  constructor(
    readonly method: Method,
    address: string,
    { code, details }: Failure,
  ) {
    super(`${method} to Zeebe at ${address} failed with ${code}${details && `: ${details}`}`)
    this.code = code
    this.details = details
  }

  /** The message is over a size limit, and always will be. */
  get tooLarge(): boolean {
    return this.code === 'RESOURCE_EXHAUSTED' && TOO_LARGE.test(this.details)
  }

  /** The fault is a passing one, and the same call may be made again. */
  get retriable(): boolean {
    // A gateway answers so when it sent a message to the wrong partition while the cluster was being scaled.
    if (this.code === 'FAILED_PRECONDITION') return this.method === 'PublishMessage'
    return PASSING.has(this.code) && !this.tooLarge
  }
}
