import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { eventually } from '../../support/wait.ts'
import { PATIENCE_MS } from '../brokers.ts'
import type { Rig } from '../rig.ts'
import type { Fault } from './fault.ts'

/** A tenth of what the Java connector makes in that time. */
const MOST_CALLS = 472

/** Promise 9. */
async function untilExplained(rig: Rig, connector: string, reason: RegExp): Promise<void> {
  await eventually(async () => assert.match(JSON.stringify(await rig.worker.status(connector)), reason), PATIENCE_MS)
}

export const zeebePushesBack: Fault = {
  name: 'Zeebe pushes back for 5 s',
  async strike({ rig, note, require }) {
    let calls = 0
    const lift = rig.traffic.zeebe.inject('PublishMessage', { code: 'RESOURCE_EXHAUSTED', when: () => ++calls > 0 })
    await Promise.all([sleep(5000), untilExplained(rig, 'messages', /RESOURCE_EXHAUSTED/)])
    lift()
    note(`${calls} calls`)
    require(calls <= MOST_CALLS, `more than ${MOST_CALLS} calls`)
  },
}

export const gorseUnavailable: Fault = {
  name: 'Gorse answers 503 for 5 s',
  async strike({ rig }) {
    const lift = rig.traffic.gorse.inject({ status: 503 })
    await Promise.all([sleep(5000), untilExplained(rig, 'gorse', /503/)])
    lift()
  },
}

export const gorseStoresThenFails: Fault = {
  name: 'Gorse stores, then answers 500 or hangs up',
  repeats: true,
  async strike({ rig, note, require }) {
    const { gorse, feedback } = rig.traffic
    const counted = async (): Promise<number> => {
      const text = (await Promise.all(rig.workers.map((worker) => worker.metrics()))).join('')
      const counts = text.matchAll(/^millrace_task_possible_repeats_total\{.*\} (\d+)$/gm)
      return [...counts].reduce((sum, [, count]) => sum + Number(count), 0)
    }
    const repeated = (): number => feedback.arrived.length - new Set(feedback.arrived.map(({ n }) => n)).size
    const before = { counted: await counted(), repeated: repeated(), at: Date.now() }
    let hits = 0
    for (const status of [500, 'reset'] as const) {
      gorse.inject({ status, afterEffect: true, times: 1, when: ({ path }) => path === 'feedback' && ++hits > 0 })
    }
    await eventually(() => assert.equal(hits, 2), PATIENCE_MS)
    await sleep(1000)
    await rig.traffic.caughtUp(PATIENCE_MS, before.at)
    const count = await eventually(async () => {
      const now = (await counted()) - before.counted
      assert.equal(repeated() - before.repeated, now, 'The metric must count every repeat')
      return now
    })
    note(`${count} counted as possible repeats`)
    require(count > 0, 'no write was hit')
  },
}

export const gatewayCut: Fault = {
  name: "connections cut before Zeebe's answers",
  repeats: true,
  async strike({ rig }) {
    const { zeebe, gateway } = rig.traffic
    for (const method of ['PublishMessage', 'CompleteJob', 'ActivateJobs'] as const) {
      zeebe.inject(method, { delayMs: Infinity, afterEffect: true })
    }
    await sleep(700)
    gateway.cut()
    zeebe.liftFaults()
    await sleep(2000)
    gateway.restore()
  },
}

export const deadLettersRefused: Fault = {
  name: 'dead letters refused',
  async strike({ rig }) {
    const admin = await rig.brokers.kafka.admin()
    const configure = (limit: string): Promise<unknown> => {
      const config = { 'max.message.bytes': limit, 'message.timestamp.type': 'LogAppendTime' }
      const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
      return eventually(() =>
        admin.alterConfigs({ validateOnly: false, resources: [{ type: 2, name: 'dead', configEntries }] }),
      )
    }
    await configure('1')
    await untilExplained(rig, 'gorse', /FAILED.*could not be written to the dead-letter topic/)
    await configure('1000000')
    await eventually(async () => {
      await rig.worker.api.post('/connectors/gorse/restart?includeTasks=true&onlyFailed=true')
      await sleep(2000)
      await rig.worker.waitForState('gorse', 'RUNNING', 0)
    }, PATIENCE_MS)
  },
}
