import assert from 'node:assert/strict'
import { type Entry, type Sink, errorKind, errorMessage } from '../api/index.ts'
import type { SinkFixture, Trial } from './trial.ts'

type SinkTrial = Trial<SinkFixture>

function entriesOf(trial: SinkTrial, sink: Sink, number: number): Entry[] {
  const { topic = 'acceptance', ...parts } = trial.fixture.record(number)
  const origin = { topic, partition: 0, offset: number }
  const entries = [
    sink.prepare({ ...origin, timestamp: 0, key: null, value: null, headers: [], origin, ...parts }) ?? [],
  ].flat()
  assert.ok(
    entries.length > 0 && !entries.some((entry) => errorKind(entry)),
    'prepare skipped or refused a good record',
  )
  return entries as Entry[]
}

async function write(
  trial: SinkTrial,
  sink: Sink,
  number: number,
  signal = new AbortController().signal,
): Promise<void> {
  for (const entry of entriesOf(trial, sink, number)) await trial.leaks.inside(() => sink.write([entry], signal))
}

/** As in a worker, an attempt may fail for a while after the target is back. */
async function writeUntilStored(trial: SinkTrial, sink: Sink, number: number): Promise<void> {
  const attempt = (): Promise<boolean> =>
    write(trial, sink, number).then(
      () => true,
      (error: unknown) => (errorKind(error) === 'retriable' ? false : Promise.reject(error)),
    )
  await trial.until(attempt, () => 'writes went on failing after the outage')
}

export const sinkChecks = {
  async 'prepare gives the same entries each time, and stores nothing'(trial: SinkTrial): Promise<void> {
    const sink = await trial.open<Sink>()
    assert.deepEqual(entriesOf(trial, sink, 0), entriesOf(trial, sink, 0))
    assert.equal(await trial.fixture.stored(), 0)
  },

  async 'a record is stored by the time its write resolves, and a new instance carries on'(
    trial: SinkTrial,
  ): Promise<void> {
    for (const number of [0, 1]) {
      const sink = await trial.open<Sink>()
      await write(trial, sink, number)
      assert.equal(await trial.fixture.stored(), number + 1)
      await trial.close(sink)
    }
  },

  async 'an outage is retriable, and writes succeed after it'(trial: SinkTrial): Promise<void> {
    const sink = await trial.open<Sink>()
    const restore = await trial.fixture.outage()
    const failure = await write(trial, sink, 0).then(
      () => 'the write resolved',
      (error: unknown) => error,
    )
    assert.equal(errorKind(failure), 'retriable', `expected a RetriableError, but: ${errorMessage(failure)}`)
    await restore()
    await writeUntilStored(trial, sink, 0)
    assert.equal(await trial.fixture.stored(), 1)
  },

  async 'it stops in the middle of a write'(trial: SinkTrial): Promise<void> {
    const sink = await trial.open<Sink>()
    const cancel = new AbortController()
    const writing = write(trial, sink, 0, cancel.signal).catch(() => {})
    cancel.abort()
    await trial.promptly('a cancelled write', writing)
  },

  async 'it opens and closes during an outage'(trial: SinkTrial): Promise<void> {
    await trial.fixture.outage()
    const sink = await trial.open<Sink>()
    await assert.rejects(write(trial, sink, 0))
  },
}
