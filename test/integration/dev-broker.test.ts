import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { startBroker } from '../../src/dev/broker.ts'
import { isPortFree } from '../../src/dev/ports.ts'
import { spawnTethered } from '../../src/dev/tether.ts'
import { startTestBroker } from '../support/broker.ts'
import { tempDir } from '../support/cleanup.ts'
import { TestKafka } from '../support/kafka.ts'
import { eventually, freePort } from '../support/wait.ts'

test('the embedded broker keeps its data over a restart, and names a taken port', async () => {
  const broker = await startTestBroker()
  const kafka = new TestKafka(broker.address)
  const topic = await kafka.createTopic()
  await kafka.produce(topic, ['kept'])
  await expect(startBroker({ dataDir: tempDir(), port: Number(broker.address.split(':')[1]) })).rejects.toThrow(
    `Kafka cannot listen on ${broker.address}: the port is taken`,
  )
  await broker.stop()
  await broker.restart()
  const records = await eventually(() => kafka.readTopic(topic))
  expect(records.map(({ value }) => String(value))).toEqual(['kept'])
}, 120_000)

test('a tethered process dies when its parent is killed', async () => {
  const port = await freePort()
  const server = `require('net').createServer().listen(${port}, '127.0.0.1', () => console.log('up'))`
  const script = `
    const { spawnTethered } = await import('./src/dev/tether.ts')
    spawnTethered([process.execPath, '-e', process.argv[1]], { output: 'pipe' }).child.stdout.pipe(process.stdout)`
  const command = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, server]
  const parent = spawnTethered(command, { output: 'pipe' })
  await once(parent.child.stdout!, 'data')
  expect(await isPortFree(port)).toBe(false)
  await parent.kill()
  await eventually(async () => expect(await isPortFree(port)).toBe(true))
})

describe('a missing tool', () => {
  const run = async (env: Record<string, string>) => {
    const script = `
      const { resolveClassPath } = await import('./src/dev/maven.ts')
      await resolveClassPath(['a:b:1']).catch((error) => console.log(error.message))`
    const command = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script]
    const { child } = spawnTethered(command, { output: 'pipe', env: { XDG_CACHE_HOME: tempDir(), ...env } })
    return text(child.stdout!)
  }

  test('is named with what to install: Java', async () => {
    expect(await run({ PATH: tempDir() })).toMatch(/needs Java 17 or later.*was not found.*apt install/)
  })

  test('is named with what to install: Maven', async () => {
    const bin = tempDir()
    writeFileSync(join(bin, 'java'), `#!/bin/sh\necho 'openjdk version "21.0.1"' >&2\n`, { mode: 0o755 })
    expect(await run({ PATH: bin })).toMatch(/"mvn" was not found.*apt install maven/)
  })
})
