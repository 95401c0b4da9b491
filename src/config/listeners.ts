import { BlockList, isIPv6 } from 'node:net'
import { splitList } from './setting-value.ts'

export interface Listener {
  readonly secure: boolean
  /** Empty for every address. */
  readonly host: string
  readonly port: number
}

const loopback = new BlockList()
loopback.addSubnet('127.0.0.0', 8)
loopback.addAddress('::1', 'ipv6')

export function isLoopback(host: string): boolean {
  return host === 'localhost' || loopback.check(host, isIPv6(host) ? 'ipv6' : 'ipv4')
}

export function parseListeners(text: string): Listener[] {
  const listeners = splitList(text).map((entry) => {
    const [, scheme, ipv6, name, port] = /^(https?):\/\/(?:\[(.+)\]|([^:/]*)):(\d+)\/?$/.exec(entry.toLowerCase()) ?? []
    if (!scheme || Number(port) > 65_535) throw new Error('each must look like http://host:port or https://host:port')
    return { secure: scheme === 'https', host: ipv6 ?? name ?? '', port: Number(port) }
  })
  if (listeners.length === 0) throw new Error('must name a listener')
  return listeners
}

export function hostAndPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`
}
