import { setTimeout as sleep } from 'node:timers/promises'
import { type Brokers, type Node, PATIENCE_MS } from '../brokers.ts'
import { CONNECTORS, GROUP } from '../rig.ts'
import { writeNote } from './configs.ts'
import type { Fault } from './fault.ts'

function brokerKilled(role: string, find: (brokers: Brokers) => Promise<Node>): Fault {
  return {
    name: `${role} killed`,
    // A group can outlast a worker's session in finding its next coordinator.
    repeats: true,
    async strike({ rig }) {
      const node = await find(rig.brokers)
      const killedAt = Date.now()
      await node.kill()
      await writeNote(rig, role.replaceAll(/\W/g, '-'), 'written with a broker down')
      await sleep(1000)
      await rig.traffic.caughtUp(PATIENCE_MS, killedAt)
      await node.start()
      await rig.brokers.untilInSync()
    },
  }
}

export const leaderKilled = brokerKilled('partition leader', (brokers) => brokers.leaderOf('jobs-a', 0))

export const coordinatorsKilled = [
  brokerKilled("workers' coordinator", (brokers) => brokers.coordinatorOf('__consumer_offsets', GROUP)),
  brokerKilled("sink's coordinator", (brokers) => brokers.coordinatorOf('__consumer_offsets', 'connect-gorse')),
  brokerKilled('transaction coordinator', (brokers) =>
    brokers.coordinatorOf('__transaction_state', `connect-cluster-${GROUP}`),
  ),
]

export const frozenUnderSource: Fault = {
  name: 'brokers frozen under the source, then its worker killed',
  repeats: true,
  async strike({ rig }) {
    const index = await rig.ownerOf('jobs')
    for (const node of rig.brokers.nodes) node.signal('SIGSTOP')
    await sleep(3000)
    await rig.workers[index]!.kill()
    for (const node of rig.brokers.nodes) node.signal('SIGCONT')
    await rig.startWorker(index)
    await rig.brokers.untilInSync()
  },
}

export const kafkaAway: Fault = {
  name: 'all of Kafka away for a minute, and a worker stopped meanwhile',
  repeats: true,
  async strike({ rig, pick, note, require }) {
    const { nodes } = rig.brokers
    const minute = sleep(60_000)
    await Promise.all(nodes.map((node) => node.kill()))
    await sleep(20_000)
    const index = pick(2)
    const worker = rig.workers[index]!
    const tasks = (await Promise.all(CONNECTORS.map((name) => worker.status(name)))).flatMap((each) => each.tasks)
    const silent = tasks.filter(({ state, trace }) => state === 'RUNNING' && !trace)
    require(silent.length === 0, `promise 9: tasks just show RUNNING: ${JSON.stringify(silent)}`)
    const { status } = await worker.api.put('/connectors/gorse/pause')
    require(status === 503, `a change was answered ${status}`)
    const stoppedAt = Date.now()
    const code = await worker.stop(30_000)
    note(`SIGTERM took ${Date.now() - stoppedAt} ms`)
    require(code === 0, `the worker exited with ${code}`)
    await minute
    await Promise.all(nodes.map((node) => node.start()))
    await rig.brokers.untilInSync()
    await rig.startWorker(index)
  },
}

export const answersCut: Fault = {
  name: "connections cut before Kafka's answers",
  async strike({ rig, pick }) {
    const { proxies } = rig.brokers
    for (let round = 0; round < 3; round++) {
      for (const proxy of proxies) proxy.delay({ down: 400 })
      await sleep(300 + pick(300))
      for (const proxy of proxies) proxy.cut()
      for (const proxy of proxies) proxy.restore()
      await sleep(1000)
    }
  },
}

export const blackHole: Fault = {
  name: 'workers black-holed past their sessions',
  repeats: true,
  async strike({ rig, pick }) {
    const { proxies } = rig.brokers
    await sleep(pick(250))
    for (const proxy of proxies) proxy.blackHole()
    await sleep(12_000)
    for (const proxy of proxies) proxy.restore()
  },
}
