import assert from 'node:assert/strict'
import { pause } from '../api/index.ts'
import { SourceDriver } from './source-driver.ts'
import type { SourceFixture, Trial } from './trial.ts'

type SourceTrial = Trial<SourceFixture>

/** Long enough for a source to start waiting, or to send what it should not. */
const SETTLE_MS = 200

export const sourceChecks = {
  async 'it stops as soon as it has started, and while it is idle'(trial: SourceTrial): Promise<void> {
    for (const ms of [0, SETTLE_MS]) {
      const stop = await new SourceDriver(trial).start()
      await pause(ms)
      await stop()
    }
  },

  async 'it stops while a record waits for Kafka, and resumes with no loss and no repeat'(
    trial: SourceTrial,
  ): Promise<void> {
    const driver = new SourceDriver(trial)
    await trial.fixture.offer(0)
    const stopFirst = await driver.start()
    await driver.received(1)
    driver.acknowledged = pause(2 * SETTLE_MS)
    await trial.fixture.offer(1)
    await driver.received(2)
    await stopFirst()

    await trial.fixture.offer(2)
    const stopSecond = await driver.start()
    await driver.received(3)
    await pause(SETTLE_MS)
    await stopSecond()
    assert.deepEqual(
      [driver.sent.length, new Set(driver.sent).size],
      [3, 3],
      'three different records should have been sent',
    )
  },

  async 'it says so during an outage, and goes on after it'(trial: SourceTrial): Promise<void> {
    const { driver, stop, restore } = await startInOutage(trial)
    await restore()
    await trial.fixture.offer(0)
    await driver.received(1)
    await stop()
  },

  async 'it stops during an outage'(trial: SourceTrial): Promise<void> {
    await (await startInOutage(trial)).stop()
  },
}

async function startInOutage(
  trial: SourceTrial,
): Promise<{ driver: SourceDriver; stop: () => Promise<void>; restore: () => unknown }> {
  const driver = new SourceDriver(trial)
  const restore = await trial.fixture.outage()
  const stop = await driver.start()
  await trial.until(
    () => driver.complained,
    () => 'the source neither called stalled nor threw a RetriableError',
  )
  return { driver, stop, restore }
}
