import type { Socket } from 'node:net'
import { POISON } from './plan.ts'
import { type Tally, integerAt } from './tally.ts'

const VALUE = '"Value":'
const STORED = answer('200 OK', '{"RowAffected":1}')
const REFUSED = answer('400 Bad Request', 'refused')

function answer(status: string, body: string): string {
  return `HTTP/1.1 ${status}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`
}

/** Just enough HTTP/1.1 to take feedback as Gorse does. It reads nothing of a row but its `Value`. */
export function serveGorse(socket: Socket, tally: () => Tally): void {
  let text = ''
  let length: number | undefined
  socket.on('data', (chunk: Buffer) => {
    text += chunk.toString('latin1')
    length ??= requestLength(text)
    if (length === undefined || text.length < length) return
    const refused = text.includes(POISON)
    if (!refused) count(text, tally())
    tally().answer(() => socket.write(refused ? REFUSED : STORED))
    text = ''
    length = undefined
  })
}

function requestLength(text: string): number | undefined {
  const headEnd = text.indexOf('\r\n\r\n')
  if (headEnd < 0) return undefined
  return headEnd + 4 + Number(/content-length: *(\d+)/i.exec(text.slice(0, headEnd))?.[1] ?? 0)
}

function count(text: string, tally: Tally): void {
  for (let at = 0; (at = text.indexOf(VALUE, at)) >= 0;) tally.add(integerAt(text, (at += VALUE.length)))
}
