import type { Socket } from 'node:net'
import { type Call, serveGrpc } from './grpc.ts'
import type { Jobs } from './jobs.ts'
import { CORRELATION_KEYS } from './plan.ts'
import { type Tally, integerAt } from './tally.ts'

const NUMBER = '"number":'
/** With the headers unread, a call is told by its fields: a poll starts with text, and a completion has only a key. */
const TEXT_FIELD = 0x0a
const KEY_BYTES = 9
const NUMBER_FIELD = 0x10

const inFlight = new Uint16Array(CORRELATION_KEYS)

/** A gateway that takes messages, or hands out jobs if the pass has any. */
export function serveZeebe(socket: Socket, pass: () => { tally: Tally; jobs?: Jobs }): void {
  serveGrpc(socket, (calls) => {
    const { tally, jobs } = pass()
    if (jobs) serveJobs(socket, calls, tally, jobs)
    else takeMessages(socket, calls, tally)
  })
}

function takeMessages(socket: Socket, calls: readonly Call[], tally: Tally): void {
  const keys = calls.map(({ request }) => {
    const text = request.toString('latin1')
    const number = integerAt(text, text.indexOf(NUMBER) + NUMBER.length)
    tally.add(number)
    if (inFlight[number % CORRELATION_KEYS]!++ > 0) tally.counts.overtakes++
    return number % CORRELATION_KEYS
  })
  tally.answer(() => {
    for (const key of keys) inFlight[key]!--
    socket.write(Buffer.concat(calls.map((call) => call.answer())))
  })
}

function serveJobs(socket: Socket, calls: readonly Call[], tally: Tally, jobs: Jobs): void {
  const answers: Buffer[] = []
  for (const { request, open, answer } of calls) {
    if (request[0] === TEXT_FIELD) {
      jobs.poll(request, { open, send: (message) => tally.answer(() => socket.write(answer(message))) })
    } else {
      if (request[KEY_BYTES] !== NUMBER_FIELD) jobs.complete(request)
      answers.push(answer())
    }
  }
  if (answers.length > 0) tally.answer(() => socket.write(Buffer.concat(answers)))
}
