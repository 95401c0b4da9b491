// The process that connectors write to. Its arguments, if any, are a certificate and a key for HTTPS.
import { once } from 'node:events'
import net from 'node:net'
import tls from 'node:tls'
import { serveGorse } from './gorse.ts'
import { Jobs } from './jobs.ts'
import type { Plan, Ports } from './plan.ts'
import { Tally } from './tally.ts'
import { serveZeebe } from './zeebe.ts'

let pass: { tally: Tally; jobs?: Jobs } = { tally: new Tally({ records: 0 }) }

async function listen(server: net.Server, serve: (socket: net.Socket) => void): Promise<number> {
  server.on(server instanceof tls.Server ? 'secureConnection' : 'connection', (socket: net.Socket) =>
    serve(socket.setNoDelay().on('error', () => {})),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as net.AddressInfo).port
}

const [cert, key] = process.argv.slice(2)
const gorse = (socket: net.Socket): void => serveGorse(socket, () => pass.tally)
const ports: Ports = {
  http: await listen(net.createServer(), gorse),
  https: cert ? await listen(tls.createServer({ cert, key }), gorse) : undefined,
  grpc: await listen(net.createServer(), (socket) => serveZeebe(socket, () => pass)),
}

process.on('disconnect', () => process.exit())
process.on('message', ({ plan }: { plan?: Plan }) => {
  if (plan) {
    const tally = new Tally(plan)
    pass = { tally, jobs: plan.jobs && new Jobs(plan.jobs, tally) }
  }
  pass.tally.report('counts')
})
process.send!(['ports', ports])
