import { once } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { errorKind } from '../../../src/api/index.ts'
import { Cluster } from '../../../src/kafka/cluster.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { silentLog } from '../../support/plugin.ts'

/** What a client says of a server that answers its first request like this. */
async function complaint(answer: (socket: Socket) => void) {
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => server.close())
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`
  const cluster = new Cluster({ brokers: [address], clientId: 'test', log: silentLog })
  const error = (await cluster.describe([]).catch((cause: unknown) => cause)) as Error
  cluster.close()
  return `${errorKind(error)}: ${error.message.replace(address, 'ADDRESS')}`
}

test.each([
  ['an HTTP server', Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n')],
  ['an empty frame', Buffer.alloc(4)],
  ['a negative length', Buffer.alloc(12, 255)],
  ['a cut-off answer', Buffer.from('0000000a0000000000007fffffff', 'hex')],
])('%s gives one line that names the address', async (_name, bytes) => {
  expect(await complaint((socket) => socket.end(bytes))).toMatch(/^retriable: Cannot reach Kafka at ADDRESS: .+$/)
})

test('a broker that is too old is named as such', async () => {
  const noApis = Buffer.from('0000000a00000000000000000000', 'hex')
  expect(await complaint((socket) => socket.write(noApis))).toMatch(
    /^config: Kafka at ADDRESS does not speak Metadata version 10/,
  )
})
