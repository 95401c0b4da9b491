import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { onCleanUp } from '../cleanup.ts'
import { GorseApi, type GorseOptions } from './api.ts'
import { BadRequest, GorseStore, type Row } from './store.ts'

export interface StandInOptions extends GorseOptions {
  readonly port?: number
  /** How long each answer takes. */
  readonly delayMs?: number
  /** Serves under this path, such as `/gorse`, as a reverse proxy would. */
  readonly prefix?: string
  /** PEM text. With `ca`, clients must show a certificate from it. */
  readonly tls?: { readonly cert: string; readonly key: string; readonly ca?: string }
  /** False keeps `requests` empty, for long runs. */
  readonly record?: boolean
  /** Called once a request has changed the store. */
  readonly onWrite?: (request: SeenRequest) => void
}

export interface SeenRequest {
  readonly method: string
  /** What follows `/api/`. */
  readonly path: string
  readonly headers: http.IncomingHttpHeaders
  readonly body: string
}

export interface Fault {
  /** Answers with this status, `text` and `headers`, or cuts the connection. With neither, only `wait` applies. */
  readonly status?: number | 'reset'
  readonly text?: string
  readonly headers?: http.OutgoingHttpHeaders
  /** Holds the request until this settles. */
  readonly wait?: Promise<unknown>
  /** Stores the request before the fault. */
  readonly afterEffect?: boolean
  /** Default: until it is lifted. */
  times?: number
  /** Default: every request but a GET. */
  readonly when?: (request: SeenRequest) => boolean
}

interface Reply {
  readonly status: number
  readonly text?: string
  readonly headers?: http.OutgoingHttpHeaders
}

/** A stand-in for the part of Gorse's API that the sink uses, on loopback. It is closed when the test file ends. */
export async function startGorseStandIn(options: StandInOptions = {}): Promise<GorseStandIn> {
  const standIn = new GorseStandIn(options)
  onCleanUp(() => standIn.close())
  await standIn.listen()
  return standIn
}

export class GorseStandIn {
  readonly store: GorseStore
  readonly requests: SeenRequest[] = []
  readonly server: http.Server
  peakInFlight = 0
  #inFlight = 0
  #port: number
  readonly #faults = new Set<Fault>()

  constructor(private readonly options: StandInOptions) {
    const { tls, autoInsert = true, port = 0 } = options
    this.store = new GorseStore(autoInsert)
    this.#port = port
    this.server = tls ? https.createServer({ ...tls, requestCert: tls.ca !== undefined }) : http.createServer()
    this.server.on(
      'request',
      (request, response) => void this.#serve(request, response).catch(() => response.destroy()),
    )
  }

  get api(): GorseApi {
    const { tls, prefix = '', apiKey = 'api_key' } = this.options
    return new GorseApi(`${tls ? 'https' : 'http'}://127.0.0.1:${this.#port}${prefix}`, apiKey)
  }

  /** The connector settings that point at it. */
  get config(): Record<string, string> {
    return this.api.config
  }

  get writes(): SeenRequest[] {
    return this.requests.filter(isWrite)
  }

  /** Gives the function that lifts the fault. */
  inject(fault: Fault): () => void {
    const own = { ...fault }
    this.#faults.add(own)
    return () => void this.#faults.delete(own)
  }

  /** After `close`, listens again on the same port with the same data. */
  async listen(): Promise<void> {
    await once(this.server.listen(this.#port, '127.0.0.1'), 'listening')
    this.#port = (this.server.address() as AddressInfo).port
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve))
    this.server.closeAllConnections()
    await closed
  }

  async #serve(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = incoming
    const base = `${this.options.prefix ?? ''}/api/`
    const path = url.startsWith(base) ? url.slice(base.length).split('?')[0]! : url
    const request = { method, path, headers, body: await readText(incoming) }
    if (this.options.record !== false) this.requests.push(request)
    this.peakInFlight = Math.max(this.peakInFlight, ++this.#inFlight)
    response.once('close', () => this.#inFlight--)

    const fault = this.#takeFault(request)
    const early = fault?.afterEffect ? this.#answer(request) : undefined
    await fault?.wait
    if (this.options.delayMs) await sleep(this.options.delayMs)
    if (fault?.status === 'reset') return void response.destroy()
    const reply = fault?.status ? { ...fault, status: fault.status } : (early ?? this.#answer(request))
    response.writeHead(reply.status, reply.headers).end(reply.text)
  }

  #takeFault(request: SeenRequest): Fault | undefined {
    const fault = [...this.#faults].find(({ when = isWrite }) => when(request))
    if (fault?.times !== undefined && --fault.times === 0) this.#faults.delete(fault)
    return fault
  }

  #answer(request: SeenRequest): Reply {
    const { apiKey = 'api_key', onWrite } = this.options
    if (request.path === 'health/ready') return json({ Ready: true })
    const handle = route(this.store, request)
    if (!handle) return { status: 404, text: '404: Page Not Found' }
    const given = Buffer.from(String(request.headers['x-api-key']), 'latin1').toString()
    if (apiKey !== '' && given !== apiKey) return { status: 401, text: 'unauthorized' }
    try {
      const reply = json(handle())
      if (isWrite(request)) onWrite?.(request)
      return reply
    } catch (error) {
      return { status: error instanceof BadRequest || error instanceof SyntaxError ? 400 : 500, text: String(error) }
    }
  }
}

function isWrite({ method }: SeenRequest): boolean {
  return method !== 'GET'
}

function json(body: unknown): Reply {
  return { status: 200, headers: { 'Content-Type': 'application/json' }, text: JSON.stringify(body) }
}

function route(store: GorseStore, { method, path, body }: SeenRequest): (() => unknown) | undefined {
  // As in Gorse, an encoded slash divides the path too.
  const [resource, ...ids] = decodeURIComponent(path).split('/')
  const insert = (write: (rows: Row[]) => void) => () => {
    const rows = JSON.parse(body) as Row[]
    write(rows)
    return { RowAffected: rows.length }
  }
  const change = (write: (id: string) => number | void) => () => ({ RowAffected: write(ids[0]!) ?? 1 })
  return {
    'GET users': () => ({ Users: [...store.users.values()] }),
    'GET items': () => ({ Items: [...store.items.values()] }),
    'GET feedback': () => ({ Feedback: [...store.feedback.values()] }),
    'GET feedback/*/*': () =>
      [...store.feedback.values()].filter(({ UserId, ItemId }) => UserId === ids[0] && ItemId === ids[1]),
    'POST users': insert((rows) => store.insertUsers(rows)),
    'POST items': insert((rows) => store.insertItems(rows)),
    'POST feedback': insert((rows) => store.insertFeedback(rows, false)),
    'PUT feedback': insert((rows) => store.insertFeedback(rows, true)),
    'PATCH item/*': change((id) => store.hideItem(id, (JSON.parse(body) as { IsHidden: boolean }).IsHidden)),
    'DELETE user/*': change((id) => store.deleteWithFeedback('UserId', id)),
    'DELETE item/*': change((id) => store.deleteWithFeedback('ItemId', id)),
    'DELETE feedback/*/*/*': change(() => store.deleteFeedback(ids)),
  }[`${method} ${resource}${'/*'.repeat(ids.length)}`]
}
