import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const PLUGINS = 'test/chaos/plugins'
const properties = { 'plugin.path': PLUGINS, 'task.shutdown.graceful.timeout.ms': '300' }
const config = (misdeed, extra = {}) => ({ 'connector.class': 'test.MisbehavingSource', misdeed, ...extra })
const worker = await startWorker(properties)

// These wait for deadlines, and so wait side by side.
test.concurrent('a module that never finishes loading is reported, and the others load', async () => {
  const stuck = join(tempDir(), 'stuck.mjs')
  writeFileSync(stuck, 'await new Promise(() => {})')
  const own = await startWorker({ 'plugin.path': `${stuck},${PLUGINS}` })
  expect(own.logs()).toContain('stuck.mjs did not load: it was still loading after 20 s')
  await own.put('fine', config('none'))
})

test.concurrent('a check that never finishes gets an answer that names the plugin, and nothing is stored', async () => {
  const { status, body } = await worker.api.put('/connectors/unchecked/config').send(config('hang-in-check'))
  expect([status, body.message]).toEqual([
    503,
    expect.stringContaining('test.MisbehavingSource did not finish checking'),
  ])
  await worker.api.get('/connectors/unchecked').expect(404)
})

test.concurrent.each(['hang-in-open', 'hang-in-run', 'hang-in-close'])(
  '%s holds up no change of config',
  async (name) => {
    await worker.put(name, config(name))
    await eventually(() => expect(worker.logs()).toContain(`Misdeed: ${name}`))
    await worker.put(name, config(`none after ${name}`))
    await eventually(() => expect(worker.logs()).toContain(`Misdeed: none after ${name}`))
    await worker.waitForState(name, 'RUNNING')
  },
)

test.concurrent.each([
  ['throw', 'SyntaxError'],
  ['reject', 'Error: rejected with nobody waiting'],
])('a stray %s is logged, and the worker carries on', async (name, error) => {
  await worker.put(name, config(name))
  await eventually(() => expect(worker.logs()).toContain(`Uncaught error: ${error}`))
  await worker.api.get('/health').expect(200)
})

test.concurrent(
  'a worker that a plugin blocks is dropped and joins again; hanging plugins do not hold up its exit',
  async () => {
    const own = await startWorker({ ...properties, 'session.timeout.ms': '2000' })
    await own.put('blocks', config('block', { 'block.ms': '5000', 'block.marker': join(tempDir(), 'blocked') }))
    await eventually(() => expect(own.logs()).toContain('The group has dropped this worker'))
    await own.waitForState('blocks', 'RUNNING')
    for (const name of ['hang-in-open', 'hang-in-run', 'hang-in-close']) {
      await own.put(name, config(name))
      await eventually(() => expect(own.logs()).toContain(`Misdeed: ${name}`))
    }
    expect(await own.stop()).toBe(0)
  },
)
