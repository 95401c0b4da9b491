/** A request that cannot be carried out, with the HTTP status that says why. */
export class RequestError extends Error {
  constructor(
    readonly statusCode: 400 | 401 | 403 | 404 | 409 | 415 | 429 | 503,
    message: string,
  ) {
    super(message)
  }
}

export function connectorNotFound(name: string): RequestError {
  return new RequestError(404, `Connector ${name} not found`)
}

/** Java's words for the same thing on the restart routes. */
export function unknownConnector(name: string): RequestError {
  return new RequestError(404, `Unknown connector: ${name}`)
}
