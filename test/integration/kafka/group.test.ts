import { setTimeout as sleep } from 'node:timers/promises'
import type { GroupMember } from '../../../src/kafka/index.ts'
import { uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { Clients, ended, failure, startDetour } from './clients.ts'

const clients = new Clients()
const admin = clients.admin()

async function pair(a: GroupMember, b: GroupMember) {
  const alone = await a.join()
  const joining = b.join()
  await ended(alone)
  return Promise.all([a.join(), joining])
}

test("the leader assigns, and a follower's changed metadata starts a rebalance", async () => {
  const group = uniqueName('group')
  let says = 'one'
  const [a, b] = [clients.member(group), clients.member(group, { metadata: () => Buffer.from(says) })]
  expect(a.lease.held).toBe(false)
  const [ofA, ofB] = await pair(a, b)
  expect([ofA.isLeader, ofB.isLeader, a.lease.held, String(ofB.assignment)]).toEqual([true, false, true, 'here,one'])

  says = 'two'
  b.rejoin()
  expect(ofB.ended.aborted).toBe(true)
  const joining = b.join()
  await ended(ofA)
  expect(String((await a.join()).assignment)).toBe('here,two')
  expect((await joining).id).toBe(ofB.id + 1)
})

test('a rejoin during a join ends the generation that comes of it', async () => {
  const member: GroupMember = clients.member(uniqueName('group'), {
    assign() {
      member.rejoin()
      return new Map()
    },
  })
  expect((await member.join()).ended.aborted).toBe(true)
})

test('closing cuts a pending join and leaves the group', async () => {
  const [group, own] = [uniqueName('group'), new Clients()]
  const [a, b] = [clients.member(group), own.member(group)]
  const alone = await a.join()
  const pending = failure(b.join())
  await ended(alone)
  await b.close()
  expect(await pending).toContain('closed')
  expect(await admin.describeGroup(group)).toEqual({ protocolType: 'test', members: 1 })
  await eventually(() => expect(own.sockets).toBe(0))
})

test('a group of another protocol is refused', async () => {
  const group = uniqueName('group')
  await clients.member(group).join()
  expect(await failure(clients.member(group, { protocolName: 'other' }).join())).toMatch(
    /^config: .*do not speak protocol "other"/,
  )
})

test.concurrent('the lease outlasts a join that waits for longer than the session', async () => {
  const group = uniqueName('group')
  const [waiter, slow] = [clients.member(group, { sessionTimeoutMs: 2500 }), clients.member(group)]
  const [before] = await pair(waiter, slow)
  const joining = waiter.join()
  await sleep(2600)
  await eventually(() => expect(waiter.lease.held).toBe(true))
  await slow.join()
  expect((await joining).memberId).toBe(before.memberId)
})

test.concurrent('a cut-off member loses its lease before its place, and comes back as a new one', async () => {
  const [group, detour] = [uniqueName('group'), await startDetour()]
  let evictions = 0
  const cutOff = clients.member(group, {
    brokers: [detour.address],
    sessionTimeoutMs: 2500,
    onEvicted: () => evictions++,
  })
  const other = clients.member(group)
  const [before, ofOther] = await pair(cutOff, other)
  detour.blackHole()
  await ended(ofOther)
  expect(cutOff.lease.held).toBe(false)
  await other.close()

  const regained = cutOff.lease.whenHeld(new AbortController().signal)
  detour.restore()
  await ended(before)
  await eventually(() => expect(evictions).toBe(1))
  expect(cutOff.lease.held).toBe(false)
  expect((await cutOff.join()).memberId).not.toBe(before.memberId)
  await regained
})

test.concurrent(
  'a member that does not rejoin loses its lease by the rebalance timeout, heartbeats or not',
  async () => {
    const group = uniqueName('group')
    const idler = clients.member(group, { rebalanceTimeoutMs: 1000, heartbeatIntervalMs: 400 })
    await idler.join()
    await clients.member(group, { rebalanceTimeoutMs: 1000 }).join()
    expect(idler.lease.held).toBe(false)
  },
)
