import { status } from '@grpc/grpc-js'

export type Code = keyof typeof status

/** Ends a call with a gRPC status. */
export class Refusal extends Error {
  readonly code: status
  readonly details: string

  constructor(code: Code, details: string) {
    super(details)
    this.code = status[code]
    this.details = details
  }
}

/** Words a refusal as a broker words its rejection of a command. */
export function rejected(command: string, code: Code, reason: string): Refusal {
  return new Refusal(code, `Command '${command}' rejected with code '${code}': ${reason}`)
}
