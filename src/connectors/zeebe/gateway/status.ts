import { type IncomingHttpHeaders, constants } from 'node:http2'
import { unescape } from 'node:querystring'
import { errorMessage } from '../../../api/index.ts'
import { type Failure, GRPC_CODES, type GrpcCode } from './errors.ts'

/** A gateway's limit on a request, unless its operator raised it. */
const USUAL_LIMIT_BYTES = 4 * 1024 * 1024
const MAX_DETAILS_LENGTH = 2000

const HTTP_CODES: Readonly<Record<number, GrpcCode>> = {
  400: 'INTERNAL',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'UNIMPLEMENTED',
  408: 'UNAVAILABLE',
  429: 'UNAVAILABLE',
}

/** The gRPC status in trailers, or in the headers of an answer that has nothing else. */
export function grpcStatus(headers: IncomingHttpHeaders): Failure | undefined {
  const status = headers['grpc-status']
  if (status === undefined) return undefined
  const words = headers['grpc-message']
  return {
    code: GRPC_CODES[Number.parseInt(String(status))] ?? 'UNKNOWN',
    details: words === undefined ? '' : unescape(String(words)).slice(0, MAX_DETAILS_LENGTH),
  }
}

/** The failure that an answer stands for if it is not gRPC, as from a proxy or the wrong port. */
export function httpFailure(headers: IncomingHttpHeaders): Failure | undefined {
  const status = Number(headers[':status'])
  if (status === 200 && headers['content-type']?.startsWith('application/grpc')) return undefined
  if (status === 413) return { code: 'RESOURCE_EXHAUSTED', details: 'HTTP 413, the request is too large' }
  return {
    code: HTTP_CODES[status] ?? (status >= 500 ? 'UNAVAILABLE' : 'UNKNOWN'),
    details: `the answer is HTTP ${status}, not gRPC`,
  }
}

/** The failure of a stream that closed without a status. */
export function brokenStream(error: Error | undefined, resetCode: number, requestBytes: number): Failure {
  const cause = error?.cause ?? error
  if (cause !== undefined) return { code: 'UNAVAILABLE', details: describe(cause) }
  // Older gRPC servers for Java refuse a request over their limit with nothing but this.
  if (resetCode === constants.NGHTTP2_CANCEL && requestBytes > USUAL_LIMIT_BYTES) {
    return {
      code: 'RESOURCE_EXHAUSTED',
      details: `the gateway cut off a request of ${requestBytes} bytes as too large`,
    }
  }
  return { code: 'UNAVAILABLE', details: 'the call was cut off before its answer' }
}

function describe(error: unknown): string {
  const { code = '' } = error as { code?: string }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code)) {
    return 'it does not speak TLS; set zeebe.client.security.plaintext=true if that is intended'
  }
  if (/ALERT_(?:CERTIFICATE|BAD_CERT|UNKNOWN_CA)/.test(code)) {
    return `it wants a client certificate that it trusts (${code}); see zeebe.client.security.clientCert`
  }
  const message = errorMessage(error).trim()
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(code)) {
    return `${message}; name a private CA in zeebe.client.security.certpath`
  }
  return message
}
