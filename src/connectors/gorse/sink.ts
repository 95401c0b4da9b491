import { type Sink, type TaskContext, loadTls, parseJson } from '../../api/index.ts'
import { mayBeFeedback } from './check.ts'
import { type Answer, type Call, GorseClient, type NoAnswer } from './client.ts'
import { Turns, settleDeadlock } from './deadlocks.ts'
import { ENTITIES } from './entity.ts'
import { type Feedback, type GorseEntry, type Row, addFeedback, feedbackJson, isRemoval, sizeOf } from './entries.ts'
import { failureOf } from './failures.ts'
import { recordMapper } from './mapping.ts'
import { type GorseSettings, MAX_BATCH_SIZE } from './settings.ts'

export async function openSink(settings: GorseSettings, { log, taskCount }: TaskContext): Promise<Sink<GorseEntry>> {
  const apiKey = settings['gorse.api.key']
  const adding = settings['gorse.feedback.mode'] === 'add'
  const client = new GorseClient({
    endpoint: settings['gorse.endpoint'],
    apiKey,
    timeoutMs: settings['gorse.request.timeout.ms'],
    tls: await loadTls({
      ca: settings['gorse.tls.ca'],
      cert: settings['gorse.tls.cert'],
      key: settings['gorse.tls.key'],
    }),
  })

  const failure = (call: Write, outcome: Answer | NoAnswer): Error | undefined =>
    failureOf(outcome, { label: `${call.method} ${client.base}${call.path}`, adds: call.adds ?? false, apiKey })
  const turns = new Turns(log)
  const store = (calls: readonly Write[], signal: AbortSignal): Promise<void> =>
    turns.take(async () => {
      for (const call of calls) {
        const error = failure(call, await client.send(call, signal))
        if (error) throw error
      }
    })
  const write = (entries: readonly GorseEntry[], signal: AbortSignal): Promise<void> =>
    store(callsFor(entries, adding), signal).catch((error: unknown) => {
      const feedback = entries as Feedback[]
      const touch = (): Promise<void> => store([firstTimesCall(feedback)], signal)
      return settleDeadlock(error, feedback, { client, alone: taskCount === 1, signal, touch })
    })

  return {
    batch: {
      entries: Math.min(settings['gorse.batch.size'], MAX_BATCH_SIZE),
      inFlight: settings['gorse.max.in.flight'],
    },
    groups: ENTITIES,
    prepare: recordMapper(settings),
    sizeOf,
    merge: (earlier, later) =>
      adding && later.group === 'feedback' ? addFeedback(earlier as Feedback, later as Feedback) : later,
    write,
    async ready(signal) {
      const outcome = await client.send(HEALTH, signal)
      // A proxy may not pass the health route on. Its 404 must not hold writes back for ever.
      if ('sent' in outcome || outcome.status >= 500) throw failure(HEALTH, outcome)
    },
    async test(signal) {
      const error = failure(KEY_TEST, await client.send(KEY_TEST, signal))
      if (error) throw error
    },
    describe(entry) {
      const { method, path, body } = callsFor([entry], adding).at(-1)!
      return { request: `${method} ${client.base}${path}`, body: body === undefined ? null : parseJson(body) }
    },
    addsUp: (topic) => adding && mayBeFeedback(settings, topic),
    close: () => client.close(),
  }
}

interface Write extends Call {
  readonly adds?: boolean
}

const HEALTH: Call = { method: 'GET', path: 'health/ready' }
/** The health routes need no key. */
const KEY_TEST: Call = { method: 'GET', path: 'users?n=1' }

function callsFor(entries: readonly GorseEntry[], adding: boolean): Write[] {
  const first = entries[0]!
  if (isRemoval(first)) return [first]
  if (first.group === 'feedback') return feedbackCalls(entries as Feedback[], adding)
  return [{ method: 'POST', path: `${first.group}s`, body: jsonArray(entries as Row[], (row) => row.json) }]
}

/** A cache in MySQL or Postgres refuses a longer id, and does so after the request's feedback has been added. */
const SAFE_ID_LENGTH = 234

/**
 * Gorse keeps the earliest and the latest time of added feedback, but a row carries only one. So the earliest time of
 * a sum goes ahead in a row that adds 0, which is safe to repeat. So does a long id, to be refused before anything adds.
 */
function feedbackCalls(entries: readonly Feedback[], adding: boolean): Write[] {
  const body = jsonArray(entries, (entry) => feedbackJson(entry, entry.value, entry.last))
  const values = { method: adding ? 'POST' : 'PUT', path: 'feedback', body, adds: adding }
  const spread = entries.filter((entry) => entry.first !== entry.last || (adding && entry.key.length > SAFE_ID_LENGTH))
  return spread.length === 0 ? [values] : [firstTimesCall(spread), values]
}

function firstTimesCall(entries: readonly Feedback[]): Write {
  return { method: 'POST', path: 'feedback', body: jsonArray(entries, (entry) => feedbackJson(entry, 0, entry.first)) }
}

function jsonArray<T>(entries: readonly T[], toJson: (entry: T) => string): string {
  return `[${entries.map(toJson).join(',')}]`
}
