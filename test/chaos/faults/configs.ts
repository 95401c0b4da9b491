import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { eventually } from '../../support/wait.ts'
import type { TestWorker } from '../../support/worker.ts'
import { PATIENCE_MS } from '../brokers.ts'
import { CONFIG_TOPIC, type Rig } from '../rig.ts'
import type { Fault } from './fault.ts'

/** Connectors that only carry a note are kept stopped, so that they cost no tasks. */
function noteConfig(note: string): Record<string, string> {
  return { 'connector.class': 'test.MisbehavingSource', misdeed: 'none', note }
}

function create(worker: TestWorker, name: string, note: string): Promise<{ status: number; text: string }> {
  return worker.api.post('/connectors').send({ name, config: noteConfig(note), initial_state: 'STOPPED' })
}

export async function writeNote(rig: Rig, name: string, note: string): Promise<void> {
  await eventually(async () => {
    const { status, text } = await create(rig.worker, name, note)
    if (status === 409) await rig.worker.put(name, noteConfig(note))
    else assert.equal(status, 201, text)
  }, PATIENCE_MS)
  rig.notes.set(name, note)
}

async function readNote(worker: TestWorker, name: string): Promise<string | null> {
  const { status, body } = await worker.api.get(`/connectors/${name}/config`)
  return status === 404 ? null : (body as { note: string }).note
}

/** Promise 1: the acknowledged changes that some worker does not show. */
export async function lostNotes({ workers, notes }: Rig): Promise<string[]> {
  const lost: string[] = []
  for (const [name, note] of notes) {
    const shown = await Promise.all(workers.map((worker) => readNote(worker, name)))
    if (shown.some((each) => each !== note)) lost.push(`${name} shows ${JSON.stringify(shown)}, not ${note}`)
  }
  return lost
}

export const restStorm: Fault = {
  name: '200 REST calls at once on two workers',
  async strike({ rig, timed, note, require }) {
    const reads = ['/connectors?expand=status', '/connectors/gorse/status', '/connectors/jobs/config']
    const call = async (n: number): Promise<{ status: number; text: string }> => {
      const worker = rig.workers[n % 2]!
      if (n >= 100) return worker.api.get(reads[n % reads.length]!)
      const answer = await create(worker, `storm-${n}`, `call ${n}`)
      if (answer.status === 201) rig.notes.set(`storm-${n}`, `call ${n}`)
      return answer
    }
    const began = Date.now()
    const refused = (await Promise.all(Array.from({ length: 200 }, (_, n) => call(n)))).filter(
      ({ status }) => status >= 300,
    )
    note(`${refused.length} refused, all answered in ${Date.now() - began} ms`)
    // Brokers that are starved of CPU can be away for longer than a change waits.
    const wrong = refused.find(({ status, text }) => timed || status !== 503 || !text.includes('Kafka'))
    require(wrong === undefined, `a call was answered ${wrong?.text}`)
    const names = Array.from({ length: 90 }, (_, n) => `storm-${n}`)
    await Promise.all(names.map((name) => rig.delete(name).then(() => rig.notes.set(name, null))))
  },
}

export const killedInTransaction: Fault = {
  name: 'worker killed in a config transaction',
  repeats: true,
  async strike({ rig, note, require }) {
    const { proxies } = rig.brokers
    const victim = rig.workers[1]!
    const leader = await rig.brokers.leaderOf(CONFIG_TOPIC, 0)
    // The worker waits for each answer, which leaves time between its records and its commit.
    for (const proxy of proxies) proxy.delay({ down: 300 })
    const answer = create(victim, 'torn', 'never acknowledged').catch(() => undefined)
    const early = answer.then(() => false)
    while (!leader.holds(CONFIG_TOPIC, 'never acknowledged') && (await Promise.race([early, sleep(20, true)])));
    await victim.kill()
    for (const proxy of proxies) proxy.restore()
    require((await answer) === undefined, 'the change was answered before the kill')
    const began = Date.now()
    await writeNote(rig, 'after-torn', 'written past an open transaction')
    note(`the next change took ${Date.now() - began} ms`)
    const torn = await readNote(rig.worker, 'torn')
    note(`the torn change was ${torn === null ? 'dropped' : 'stored'}`)
    rig.notes.set('torn', torn)
    await rig.startWorker(1)
  },
}

export const coldStart: Fault = {
  name: 'internal topics compacted, then a cold start',
  async strike({ rig, require }) {
    await writeNote(rig, 'compacted', 'the first version')
    let versions = 0
    await eventually(async () => {
      // Only a write rolls a segment, and only then may the cleaner have it.
      await writeNote(rig, 'compacted', `version ${++versions}`)
      await sleep(2000)
      const records = await rig.brokers.kafka.readTopic(CONFIG_TOPIC)
      assert.ok(!records.some(({ value }) => value?.includes('the first version')), 'The cleaner has not run')
    }, PATIENCE_MS)
    await Promise.all(rig.workers.map((worker) => worker.stop()))
    await Promise.all([rig.startWorker(0), rig.startWorker(1)])
    const { connector } = await rig.worker.status('compacted')
    require(connector.state === 'STOPPED', `a stopped connector came back ${connector.state}`)
  },
}
