import supertest from 'supertest'
import { tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { spawnCli, writeProperties } from '../../support/worker.ts'

test('millrace dev brings its own Kafka, whose data survives a restart', async () => {
  const listeners = `http://127.0.0.1:${await freePort()}`
  const file = writeProperties({ listeners, 'plugin.path': TEST_PLUGINS })
  const args = ['dev', file, '--data-dir', tempDir(), '--kafka-port', String(await freePort())]
  const api = supertest(listeners)
  const run = async () => {
    const cli = spawnCli(args)
    await eventually(() => api.get('/health').expect(200), 90_000)
    return cli
  }
  const first = await run()
  await api
    .put('/connectors/kept/config')
    .send((await startCollector()).sourceConfig())
    .expect(201)
  expect([await first.stop(30_000), first.logs()]).toEqual([0, expect.stringContaining('Starting Kafka')])
  await run()
  await api.get('/connectors').expect(200, ['kept'])
}, 200_000)

test('without Java, it says what to install', async () => {
  const cli = spawnCli(['dev', '--data-dir', tempDir(), '--kafka-port', String(await freePort())], {
    env: { PATH: tempDir(), JAVA_HOME: '' },
  })
  expect(await cli.exited).toBe(1)
  await eventually(() => expect(cli.logs()).toMatch(/^millrace: .*Java 17.*\n$/))
})
