import assert from 'node:assert/strict'
import { join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { eventually } from '../../support/wait.ts'
import { PATIENCE_MS } from '../brokers.ts'
import type { Rig } from '../rig.ts'
import type { Fault } from './fault.ts'

async function misbehave(rig: Rig, misdeed: string, sign: string, extra?: Record<string, string>): Promise<void> {
  const seen = (): number => rig.logs().split(sign).length
  const before = seen()
  await rig.put(misdeed, { 'connector.class': 'test.MisbehavingSource', misdeed, ...extra })
  await eventually(() => assert.ok(seen() > before, `No worker has logged "${sign}"`), PATIENCE_MS)
  await rig.delete(misdeed)
}

export const pluginsHang: Fault = {
  name: 'plugins hang in start and stop, and throw from a timer',
  async strike({ rig }) {
    for (const misdeed of ['hang-in-open', 'hang-in-run', 'hang-in-close']) {
      await misbehave(rig, misdeed, `Misdeed: ${misdeed}`)
    }
    await misbehave(rig, 'throw', 'Uncaught error')
  },
}

export const pluginBlocks: Fault = {
  name: 'a plugin blocks the event loop past the session',
  repeats: true,
  strike: ({ rig }) =>
    misbehave(rig, 'block', 'dropped this worker', { 'block.ms': '14000', 'block.marker': join(tempDir(), 'blocked') }),
}
