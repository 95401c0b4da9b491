import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import supertest from 'supertest'
import { onCleanUp } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { TestKafka, brokerAddress, uniqueName } from '../../support/kafka.ts'
import { INSTALL_MS, attempt, program, run, serve } from '../../support/programs.ts'
import { type Image, asUser, buildImage, openDir, relocate } from '../../support/ship/dockerfile.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const kafka = new TestKafka()
let image: Image
let home: string

beforeAll(async () => {
  image = await buildImage()
  home = join(image.root, image.workdir)
  writeFileSync(join(home, 'plugins/http.js'), readFileSync(join(TEST_PLUGINS, 'http.js')))
  await run(['chmod', '-R', 'a-w', image.root])
  onCleanUp(() => run(['chmod', '-R', 'u+w', image.root]))
}, INSTALL_MS)

/** As the image's user, with nothing but the image's environment, and with nowhere to write. */
function inContainer(words: readonly string[], variables: Record<string, string> = {}) {
  const command = ['sh', '-c', 'cd "$0" && exec "$@"', home, ...words.map((word) => relocate(word, image.root))]
  return [
    asUser(image.user, command),
    { ...image.baseEnv, HOME: home, TMPDIR: home, ...image.env, ...variables },
  ] as const
}

function exec(words: readonly string[], variables?: Record<string, string>) {
  const [command, env] = inContainer(words, variables)
  return attempt(command, { env })
}

/** Runs the image's default command, moved to a loopback port. */
async function start(variables: Record<string, string>) {
  const port = String(await freePort())
  const env = {
    ...variables,
    CONNECT_BOOTSTRAP_SERVERS: brokerAddress(),
    CONNECT_GROUP_ID: uniqueName('image'),
    CONNECT_OFFSET_STORAGE_PARTITIONS: '1',
    CONNECT_LISTENERS: `http://127.0.0.1:${port}`,
    CONNECT_REST_PORT: port,
  }
  const worker = serve(...inContainer([...image.entrypoint, ...image.cmd], env))
  const api = supertest.agent(env.CONNECT_LISTENERS).auth('admin', 's3cret')
  await eventually(() => api.get('/health/ready').expect(200)).catch((cause: unknown) => {
    throw new Error(worker.logs(), { cause })
  })
  return { ...worker, api, healthcheck: async () => (await exec(image.healthcheck, env)).code }
}

test('it runs on Node 24, as a user who is not root and cannot write to it', async () => {
  const script = "console.log(process.version, process.getuid()); fs.writeFileSync('dist/x', '')"
  expect([image.base, image.user]).toEqual(['node:24-slim', '1000:1000'])
  expect(await exec(['node', '--eval', script])).toMatchObject({
    stdout: expect.stringMatching(/^v24\.\S+ [1-9]/),
    stderr: expect.stringContaining('EACCES'),
  })
})

test('it holds what the package ships, and no sources or development tools', () => {
  const { files, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
  expect(readdirSync(home)).toEqual(expect.arrayContaining(files.filter((name) => !name.startsWith('!'))))
  expect(devDependencies).toMatchObject({ typescript: expect.anything(), jest: expect.anything() })
  const unwanted = ['src', 'node_modules/typescript', 'node_modules/jest']
  expect(unwanted.filter((name) => existsSync(join(home, name)))).toEqual([])
})

test('it listens on every address, and so insists on credentials', async () => {
  const variables = { CONNECT_BOOTSTRAP_SERVERS: brokerAddress(), CONNECT_GROUP_ID: uniqueName('image') }
  expect(await exec([...image.entrypoint, 'check', image.cmd[1]!], variables)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Anyone who reaches (?:0\.0\.0\.0)?:8083/),
  })
})

test('it moves records with every codec, serves its files, is healthy, and drains on SIGTERM', async () => {
  const [zeebe, collector, topic] = await Promise.all([startZeebeStandIn(), startCollector(), kafka.createTopic()])
  onCleanUp(() => zeebe.close())
  const worker = await start({ CONNECT_REST_AUTH_USER_ADMIN_PASSWORD: 's3cret' })
  const put = (name: string, config: object) => worker.api.put(`/connectors/${name}/config`).send(config).expect(201)
  const codecs = ['gzip', 'snappy', 'lz4', 'zstd']
  collector.outbox.push({ topic, value: { messageName: 'Scanned', correlationKey: 'p-7' } })
  for (const codec of codecs) await put(codec, collector.sourceConfig({ 'producer.override.compression.type': codec }))
  await put(topic, { 'connector.class': 'ZeebeSinkConnector', topics: topic, ...zeebe.config })
  await eventually(() => expect(zeebe.messages).toHaveLength(codecs.length))

  for (const path of ['/metrics', '/openapi.json', '/ui/main.js']) await worker.api.get(path).expect(200)
  expect(await worker.healthcheck()).toBe(0)
  expect(await worker.stop()).toBe(0)
  expect(await kafka.committedOffsets(`connect-${topic}`, topic)).toEqual({ 0: codecs.length })
  expect(await worker.healthcheck()).not.toBe(0)
  expect(worker.logs()).not.toMatch(/"level":"error"|Warning/)
})

test(
  "the compose file is valid, opens ports on loopback only, and its worker's settings feed Gorse",
  async () => {
    const folder = openDir()
    const env = { HOME: folder, DOCKER_HOST: `unix://${folder}/no-engine`, MILLRACE_PASSWORD: 's3cret' }
    const compose = [await program('docker-compose'), 'config', '--format', 'json']
    const { services, configs } = JSON.parse(await run(compose, { env }))
    const hosts = Object.values<{ ports: { host_ip: string }[] }>(services).flatMap(({ ports }) => ports)
    expect(hosts.map((port) => port.host_ip)).toEqual(['127.0.0.1', '127.0.0.1', '127.0.0.1'])

    const [gorse, topic] = await Promise.all([startGorseStandIn(), kafka.createTopic(uniqueName('feedback'))])
    const [{ source, target }] = services.worker.configs
    mkdirSync(dirname(folder + target), { recursive: true })
    const content = configs[source].content
      .replaceAll('$$', '$')
      .replace('http://gorse:8088', gorse.api.url)
      .replace('topics: feedback', `topics: ${topic}`)
    writeFileSync(folder + target, content)
    await kafka.produce(topic, ['{"type":"click","user_id":"u1","item_id":"i1"}'])
    const { environment } = services.worker
    await start({
      ...environment,
      CONNECT_CONNECTORS_PATH: folder + environment.CONNECT_CONNECTORS_PATH,
      GORSE_API_KEY: gorse.config['gorse.api.key'],
    })
    await eventually(() => expect(gorse.store.feedback.size).toBe(1))
    expect(environment.GORSE_API_KEY).toBe(services.gorse.environment.GORSE_SERVER_API_KEY)
  },
  INSTALL_MS,
)
