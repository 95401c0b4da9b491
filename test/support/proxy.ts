import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { onCleanUp } from './cleanup.ts'

export interface Proxy {
  readonly port: number
  readonly address: string
  /** Connections that are open now. */
  connections(): number
  /** Drops every connection, and each new one until `restore`. */
  cut(): void
  /** Keeps connections open but passes nothing on, as a dead network does. `restore` delivers what was held. */
  blackHole(): void
  /** Holds each chunk for this long, on its way to the server (`up`) and back (`down`). */
  delay(ms: { up?: number; down?: number }): void
  restore(): void
  close(): Promise<void>
}

/** A TCP proxy from one loopback port to another. For Kafka, the broker must advertise the proxy's address. */
export async function startProxy(targetPort: number, listenPort = 0): Promise<Proxy> {
  const sockets = new Set<Socket>()
  let state: 'open' | 'cut' | 'black-hole' = 'open'
  let delays: { up?: number; down?: number } = {}

  function forward(from: Socket, to: Socket, direction: 'up' | 'down'): void {
    let queue = Promise.resolve()
    const later = (action: () => unknown): void => {
      const ms = delays[direction]
      const due = ms && new Promise((resolve) => setTimeout(resolve, ms).unref())
      queue = queue.then(() => due).then(() => void action())
    }
    sockets.add(from)
    from.on('data', (chunk) => later(() => to.write(chunk)))
    from.on('error', () => from.destroy())
    from.on('close', () => {
      sockets.delete(from)
      later(() => to.destroySoon())
    })
    if (state === 'black-hole') from.pause()
  }

  function enter(next: typeof state, apply: (socket: Socket) => void): void {
    state = next
    sockets.forEach(apply)
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return void client.destroy()
    const upstream = connect({ port: targetPort, host: '127.0.0.1', noDelay: true })
    forward(client, upstream, 'up')
    forward(upstream, client, 'down')
  })
  await once(server.listen(listenPort, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const proxy: Proxy = {
    port,
    address: `127.0.0.1:${port}`,
    connections: () => Math.ceil(sockets.size / 2),
    cut: () => enter('cut', (socket) => socket.destroy()),
    blackHole: () => enter('black-hole', (socket) => socket.pause()),
    delay: (ms) => void (delays = ms),
    restore() {
      delays = {}
      enter('open', (socket) => socket.resume())
    },
    close() {
      proxy.cut()
      return new Promise((resolve) => server.close(() => resolve()))
    },
  }
  onCleanUp(() => proxy.close())
  return proxy
}
