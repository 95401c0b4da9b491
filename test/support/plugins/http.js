// A sink and a source that talk to the collector in ../collector.ts, so that tests can see and steer them.
import { Agent, request } from 'node:http'
import { text } from 'node:stream/consumers'
import * as api from 'millrace'

const settings = {
  'http.url': { type: 'string', required: true, address: true, doc: 'The collector.' },
  'http.secret': { type: 'password', doc: 'Sent with each request.' },
}

function client(options, context) {
  const agent = new Agent({ keepAlive: true })
  const from = {
    connector: context.connector,
    task: context.taskIndex,
    pid: process.pid,
    secret: options['http.secret'],
  }
  const post = async (path, body, signal) => {
    const response = await new Promise((resolve, reject) => {
      request(options['http.url'] + path, { method: 'POST', agent, signal }, resolve)
        .on('error', (error) => reject(new api.RetriableError(api.errorMessage(error))))
        .end(api.stringifyJson({ from, ...body }))
    })
    const answer = await text(response)
    const Failure = { 400: api.RecordError, 500: api.OutcomeUnknownError, 503: api.RetriableError }[response.statusCode]
    if (response.statusCode !== 200) throw new (Failure ?? Error)(answer)
    return api.parseJson(answer)
  }
  return { post, close: () => agent.destroy() }
}

export const sink = api.defineSink({
  name: 'test.HttpSinkConnector',
  version: '1.0.0',
  settings: {
    ...settings,
    'http.batch': { type: 'int', default: 100, doc: 'Records in one request.' },
    'http.crash.at': { type: 'int', doc: 'An offset at which prepare has a bug.' },
    'http.in.flight': { type: 'int', default: 1, doc: 'Requests at a time.' },
  },
  open(options, context) {
    const { post, close } = client(options, context)
    return {
      batch: { entries: options['http.batch'], inFlight: options['http.in.flight'] },
      prepare(record) {
        if (record.origin.offset === options['http.crash.at']) throw new TypeError('a bug')
        return { key: typeof record.key === 'string' ? record.key : undefined, record }
      },
      write: (entries, signal) => post('/write', { records: entries.map(({ record }) => record) }, signal),
      close,
    }
  },
})

export const source = api.defineSource({
  name: 'test.HttpSourceConnector',
  version: '1.0.0',
  settings,
  open(options, context) {
    const { post, close } = client(options, context)
    const sourcePartition = { task: context.taskIndex }
    return {
      async run({ send, ready, offsets, signal }) {
        let next = offsets(sourcePartition)?.next ?? 0
        while (!signal.aborted) {
          await ready()
          const records = await post('/poll', { next })
          await Promise.all(
            records.map((record) => send({ ...record, sourcePartition, sourceOffset: { next: ++next } })),
          )
          if (records.length === 0) await api.pause(50, signal)
        }
      },
      close,
    }
  },
})
