import { type Logger, type Sink, loadTls } from '../../api/index.ts'
import { type Answer, type Call, GorseClient, type NoAnswer } from './client.ts'
import { deadlockGuard } from './deadlock-guard.ts'
import { ENTITIES } from './entity.ts'
import { type Feedback, type GorseEntry, type Row, addFeedback, feedbackJson, isRemoval } from './entries.ts'
import { failureOf } from './failures.ts'
import { recordMapper } from './mapping.ts'
import { type GorseSettings, MAX_BATCH_SIZE } from './settings.ts'

export async function openSink(settings: GorseSettings, log: Logger): Promise<Sink<GorseEntry>> {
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
  const store = async (entries: readonly GorseEntry[], signal: AbortSignal): Promise<void> => {
    for (const call of callsFor(entries, adding)) {
      const error = failure(call, await client.send(call, signal))
      if (error) throw error
    }
  }
  const guarded = deadlockGuard(log)

  return {
    batch: {
      entries: Math.min(settings['gorse.batch.size'], MAX_BATCH_SIZE),
      inFlight: settings['gorse.max.in.flight'],
    },
    groups: ENTITIES,
    prepare: recordMapper(settings),
    merge: (earlier, later) =>
      adding && later.group === 'feedback' ? addFeedback(earlier as Feedback, later as Feedback) : later,
    write: (entries, signal) => guarded(() => store(entries, signal)),
    async ready(signal) {
      const outcome = await client.send(HEALTH, signal)
      // A proxy may not pass the health route on. Its 404 must not hold writes back for ever.
      if ('sent' in outcome || outcome.status >= 500) throw failure(HEALTH, outcome)
    },
    close: () => client.close(),
  }
}

interface Write extends Call {
  readonly adds?: boolean
}

const HEALTH: Call = { method: 'GET', path: 'health/ready' }

function callsFor(entries: readonly GorseEntry[], adding: boolean): Write[] {
  const first = entries[0]!
  if (isRemoval(first)) return [first]
  if (first.group === 'feedback') return feedbackCalls(entries as Feedback[], adding)
  return [{ method: 'POST', path: `${first.group}s`, body: jsonArray(entries as Row[], (row) => row.json) }]
}

/**
 * Gorse keeps the earliest and the latest time of added feedback, but a row carries only one. So the earliest time of
 * a sum goes ahead in a row that adds 0, which is safe to repeat.
 */
function feedbackCalls(entries: readonly Feedback[], adding: boolean): Write[] {
  const body = jsonArray(entries, (entry) => feedbackJson(entry, entry.value, entry.last))
  const values = { method: adding ? 'POST' : 'PUT', path: 'feedback', body, adds: adding }
  const spread = entries.filter((entry) => entry.first !== entry.last)
  if (spread.length === 0) return [values]
  const times = jsonArray(spread, (entry) => feedbackJson(entry, 0, entry.first))
  return [{ method: 'POST', path: 'feedback', body: times }, values]
}

function jsonArray<T>(entries: readonly T[], toJson: (entry: T) => string): string {
  return `[${entries.map(toJson).join(',')}]`
}
