import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const config = (await startCollector()).sourceConfig()
const yaml = (more = {}) =>
  Object.entries({ ...config, ...more })
    .map(([key, value]) => `${key}: ${String(value)}\n`)
    .join('')

function folderOf(files) {
  const folder = tempDir()
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(folder, name), text)
  return folder
}

const start = (folder, group = uniqueName('cluster')) =>
  startWorker({ 'group.id': group, 'plugin.path': TEST_PLUGINS, 'connectors.path': folder })
const listed = (worker, names) =>
  eventually(async () => expect((await worker.api.get('/connectors')).body.sort()).toEqual(names))
const configOf = async (worker, name) => (await worker.api.get(`/connectors/${name}/config`)).body

test.concurrent('files are applied at start and on change, however they were saved', async () => {
  const folder = folderOf({
    'a.JSON': `\ufeff${JSON.stringify({ name: 'café', state: 'paused', config }, null, 2).replaceAll('\n', ' \r\n')}`,
    'plain.yaml': `\ufeff${yaml({ __id: '007', __big: '12345678901234567890' }).replaceAll('\n', '  \r\n')}`,
    'old.properties': yaml(),
    'notes.txt': 'not a connector',
  })
  const worker = await start(folder)
  await listed(worker, ['café', 'old', 'plain'])
  await worker.waitForState('café', 'PAUSED')
  expect(await configOf(worker, 'plain')).toEqual({
    ...config,
    name: 'plain',
    __id: '007',
    __big: '12345678901234567890',
  })

  await worker.put('by-hand', config)
  writeFileSync(join(folder, 'plain.yaml'), yaml({ 'tasks.max': 2 }))
  rmSync(join(folder, 'old.properties'))
  await listed(worker, ['by-hand', 'café', 'plain'])
  await eventually(async () => expect((await worker.status('plain')).tasks).toHaveLength(2))
})

test.concurrent('a broken or invalid file is reported, changes nothing and deletes nothing', async () => {
  const folder = folderOf({ 'a.yaml': yaml(), 'b.yaml': yaml() })
  const worker = await start(folder)
  await listed(worker, ['a', 'b'])
  writeFileSync(join(folder, 'a.yaml'), 'http.secret: hunter2: [')
  writeFileSync(join(folder, 'b.yaml'), yaml({ 'tasks.max': 'many' }))
  writeFileSync(join(folder, 'c.yaml'), yaml())
  await listed(worker, ['a', 'b', 'c'])
  await eventually(() =>
    expect(worker.logs()).toMatch(/a.yaml is ignored: Not valid YAML.*Cannot apply the file of b.*tasks.max/s),
  )
  expect(worker.logs()).not.toContain('hunter2')
  expect(await configOf(worker, 'b')).toEqual({ ...config, name: 'b' })
})

test.concurrent(
  'a rolling update writes the new config once, even if an old worker restarts in the middle',
  async () => {
    const group = uniqueName('cluster')
    const [before, after] = [folderOf({ 'a.yaml': yaml() }), folderOf({ 'a.yaml': yaml({ 'tasks.max': 2 }) })]
    const old = [await start(before, group), await start(before, group)]
    await listed(old[0], ['a'])
    const fresh = await start(after, group)
    await old[0]!.stop()
    const restarted = await start(before, group)
    await eventually(() => expect(fresh.logs()).toContain('Workers see different files'))
    await Promise.all([old[1]!.stop(), restarted.stop()])
    await eventually(async () => expect(await configOf(fresh, 'a')).toMatchObject({ 'tasks.max': '2' }))
    const writes = (await new TestKafka().readTopic(`${group}-configs`)).filter(
      ({ key }) => String(key) === 'connector-a',
    )
    expect(writes).toHaveLength(2)
  },
)

test.concurrent('a worker applies its files again when its turn comes back', async () => {
  const group = uniqueName('cluster')
  const worker = await start(folderOf({ 'a.yaml': yaml() }), group)
  await listed(worker, ['a'])
  const other = await start(folderOf({}), group)
  await eventually(() => expect(worker.logs()).toContain('Workers see different files'))
  await other.api.delete('/connectors/a').expect(204)
  await other.stop()
  await listed(worker, ['a'])
})
