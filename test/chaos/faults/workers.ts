import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { deferred } from '../../../src/runtime/waiting.ts'
import { eventually } from '../../support/wait.ts'
import { PATIENCE_MS } from '../brokers.ts'
import { disturbanceIn } from '../checker.ts'
import type { Fault } from './fault.ts'

export const calm: Fault = {
  name: 'no fault',
  async strike({ rig, pick }) {
    // Calls take unequal times, as on a real gateway, so that those in flight together overtake each other.
    const lift = rig.traffic.zeebe.inject('PublishMessage', { delayMs: 10, when: () => pick(3) === 0 })
    await sleep(5000)
    lift()
  },
}

export const workerKilled: Fault = {
  name: 'worker killed',
  repeats: true,
  gapMs: 15_000,
  async strike({ rig, pick }) {
    const index = pick(2)
    await sleep(pick(250))
    await rig.workers[index]!.kill()
    await sleep(1500)
    await rig.traffic.caughtUp(PATIENCE_MS, Date.now() - 1000)
    await rig.startWorker(index)
  },
}

export const killedWhileWriting: Fault = {
  name: 'worker killed with writes unanswered',
  repeats: true,
  async strike({ rig }) {
    const index = await rig.ownerOf('messages')
    const lift = rig.traffic.zeebe.inject('PublishMessage', { delayMs: Infinity, code: 'UNAVAILABLE' })
    await sleep(1500)
    await rig.workers[index]!.kill()
    lift()
    await rig.startWorker(index)
  },
}

export const rollingRestart: Fault = {
  name: 'rolling restart',
  gapMs: 1000,
  async strike({ rig, require }) {
    for (const [index, worker] of rig.workers.entries()) {
      const code = await worker.stop()
      require(code === 0, `a worker exited with ${code}`)
      await rig.startWorker(index)
      await rig.steady()
      await sleep(1000)
    }
  },
}

export const workerFrozen: Fault = {
  name: 'worker frozen past its session',
  repeats: true,
  async strike({ rig, note, require }) {
    const { traffic } = rig
    const { child, logs } = rig.workers[await rig.ownerOf('messages')]!
    // The worker must hold records that it would go on to write.
    const answers = deferred()
    const lifts = [
      traffic.zeebe.inject('PublishMessage', { delayMs: Infinity, afterEffect: true }),
      traffic.gorse.inject({ wait: answers.promise, afterEffect: true }),
      answers.resolve,
    ]
    await sleep(2000)
    const logged = logs().length
    const frozenAt = Date.now()
    child.kill('SIGSTOP')
    for (const lift of lifts) lift()
    await sleep(11_000)
    await traffic.caughtUp(PATIENCE_MS, frozenAt - 2000)
    const from = Date.now()
    child.kill('SIGCONT')
    await eventually(() => assert.match(logs().slice(logged), /dropped this worker/), PATIENCE_MS)
    await rig.steady()
    const sinks = [traffic.messages, traffic.feedback, traffic.users]
    const stale = sinks.reduce((sum, sink) => sum + disturbanceIn(sink, { from, to: Infinity }).repeated, 0)
    note(`${stale} written by the thawed worker`)
    require(stale === 0, 'the thawed worker wrote')
  },
}
