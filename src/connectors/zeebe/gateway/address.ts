/** A gateway's address as written in a config. */
export interface Address {
  /** An IPv6 address keeps its brackets. */
  readonly host: string
  readonly port: number
  /** Set if a scheme said so. */
  readonly tls?: boolean
}

const ADDRESS = /^(?:(?:grpc|http)(s?):\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?\/?$/i

export function parseAddress(text: string): Address {
  const [, secure, host, port] = ADDRESS.exec(text) ?? []
  if (host === undefined || port === '0' || !URL.canParse(`http://${host}:${port ?? ''}`)) {
    throw new Error('must be host:port, with or without grpc:// or grpcs:// before it')
  }
  const tls = secure === undefined ? undefined : secure !== ''
  return { host: host.toLowerCase(), port: Number(port ?? (tls ? 443 : 26500)), tls }
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(host)
}
