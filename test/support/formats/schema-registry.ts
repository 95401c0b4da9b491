import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { type Value, stringifyJson } from '../../../src/api/index.ts'
import { onCleanUp } from '../cleanup.ts'

const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json'

interface Entry {
  schema: string
  schemaType?: string
  references?: { name: string; subject: string; version: number }[]
}

export interface Reply {
  status: number
  body: unknown
}

export function registryError(code: number, message: string): Reply {
  return { status: Number(String(code).slice(0, 3)), body: { error_code: code, message } }
}

/** A datum in Confluent's wire format. */
export function framed(id: number, datum: Buffer | number[]): Buffer {
  const header = Buffer.alloc(5)
  header.writeInt32BE(id, 1)
  return Buffer.concat([header, Buffer.from(datum)])
}

/** A stand-in for the four routes of Schema Registry's documented API that Millrace calls. It checks no compatibility. */
export class RegistryStandIn {
  readonly schemas: Entry[] = []
  readonly subjects = new Map<string, number[]>()
  /** Each as `GET /schemas/ids/1`. */
  readonly requests: string[] = []
  /** The `user:password` that requests must carry. */
  userInfo?: string
  /** While set, takes the place of every answer. */
  fault?: Reply | 'hang' | 'reset'
  url = ''

  /** It stops when the test file ends. */
  static async start(tls?: https.ServerOptions): Promise<RegistryStandIn> {
    const registry = new RegistryStandIn()
    const listener: http.RequestListener = (request, response) => void registry.serve(request, response)
    const server = tls ? https.createServer(tls, listener) : http.createServer(listener)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    registry.url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`
    onCleanUp(() => server.close().closeAllConnections())
    return registry
  }

  get config(): Record<string, string> {
    return { 'schema.registry.url': this.url }
  }

  /** Gives the id, which equal schemas share across subjects. */
  add(subject: string, json: Value, more: Omit<Entry, 'schema'> = {}): number {
    return this.store(subject, { schema: stringifyJson(json), ...more })
  }

  schemaOf(frame: Buffer): string {
    return this.schemas[frame.readInt32BE(1) - 1]!.schema
  }

  private store(subject: string, entry: Entry): number {
    const id = this.schemas.findIndex(({ schema }) => schema === entry.schema) + 1 || this.schemas.push(entry)
    this.subjects.set(subject, [...new Set([...(this.subjects.get(subject) ?? []), id])])
    return id
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const body = await text(request)
    this.requests.push(`${request.method} ${request.url}`)
    const reply = this.fault ?? this.refusal(request) ?? this.route(request, body)
    if (reply === 'hang') return
    if (reply === 'reset') return void response.destroy()
    response.writeHead(reply.status, { 'content-type': MEDIA_TYPE })
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body))
  }

  private refusal({ method, headers }: http.IncomingMessage): Reply | undefined {
    const authorization = this.userInfo && `Basic ${Buffer.from(this.userInfo).toString('base64')}`
    if (headers.authorization !== authorization) return registryError(40101, 'Unauthorized')
    if (!headers.accept?.includes(MEDIA_TYPE)) return registryError(406, 'HTTP 406 Not Acceptable')
    const unsupported = method === 'POST' && headers['content-type'] !== MEDIA_TYPE
    return unsupported ? registryError(415, 'HTTP 415 Unsupported Media Type') : undefined
  }

  private route({ method, url = '' }: http.IncomingMessage, body: string): Reply {
    const [, resource, subject = '', part, version] = url.split('?')[0]!.split('/').map(decodeURIComponent)
    const ids = this.subjects.get(subject)
    const stored = (id: number | undefined, missing: Reply): Reply =>
      id ? { status: 200, body: { subject, id, version: ids!.indexOf(id) + 1, ...this.schemas[id - 1] } } : missing
    if (method === 'GET' && resource === 'schemas' && subject === 'ids') {
      const entry = this.schemas[Number(part) - 1]
      return entry ? { status: 200, body: entry } : registryError(40403, 'Schema not found')
    }
    if (resource !== 'subjects') return registryError(404, 'HTTP 404 Not Found')
    if (method === 'POST' && part === 'versions')
      return { status: 200, body: { id: this.store(subject, JSON.parse(body)) } }
    if (!ids) return registryError(40401, 'Subject not found')
    if (method === 'GET')
      return stored(ids.at(version === 'latest' ? -1 : Number(version) - 1), registryError(40402, 'Version not found'))
    const { schema } = JSON.parse(body) as Entry
    return stored(
      ids.find((id) => this.schemas[id - 1]!.schema === schema),
      registryError(40403, 'Schema not found'),
    )
  }
}
