import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { builtIns } from '../../../src/plugins/built-ins.ts'
import { tempDir } from '../../support/cleanup.ts'
import { TestKafka } from '../../support/kafka.ts'
import { INSTALL_MS, attempt } from '../../support/programs.ts'
import { startWorker } from '../../support/worker.ts'
import { pythonBin } from './python.ts'

const FOLDER = fileURLToPath(new URL('fuzz', import.meta.url))
const FORBIDDEN_CLASSES = 'zeebe|gorse'
const CHECKS = 'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance'
const NAMES = ['source', 'sink', 'stopped-source', 'stopped-sink']

let bin: string
beforeAll(async () => {
  bin = await pythonBin('schemathesis==4.32.5')
}, INSTALL_MS)

/** Swaps the spec's example config for an idle one, and leads requests to connectors that exist. */
function forFuzzing(spec: string, config: object): string {
  const steered = JSON.parse(spec, (_, value) => {
    if (value?.['connector.class']) return config
    if (value?.in !== 'path') return value
    const known = { name: NAMES, plugin: ['IdleSource', 'IdleSink', 'JsonConverter'] }[value.name as string]
    return known ? { ...value, schema: { anyOf: [{ type: 'string', enum: known }, value.schema] } } : value
  })
  return JSON.stringify(steered)
}

test('schemathesis gets no server error, and no answer that the spec does not describe', async () => {
  const dialling = builtIns.filter(({ kind }) => kind === 'sink' || kind === 'source')
  for (const name of dialling.flatMap((plugin) => [plugin.name.split('.').at(-1), ...(plugin.aliases ?? [])])) {
    expect(name).toMatch(new RegExp(FORBIDDEN_CLASSES, 'i'))
  }
  const worker = await startWorker({ 'plugin.path': FOLDER, 'connector.client.config.override.policy': 'None' })
  const source = { 'connector.class': 'IdleSource' }
  const sink = { 'connector.class': 'IdleSink', topics: await new TestKafka().createTopic() }
  for (const name of NAMES) {
    const body = {
      name,
      config: name.endsWith('sink') ? sink : source,
      initial_state: name.startsWith('stopped') ? 'STOPPED' : 'RUNNING',
    }
    await worker.api.post('/connectors').send(body).expect(201)
  }

  const cwd = tempDir()
  const spec = forFuzzing((await worker.api.get('/openapi.json').expect(200)).text, source)
  expect(spec).not.toMatch(new RegExp(FORBIDDEN_CLASSES, 'i'))
  await writeFile(join(cwd, 'spec.json'), spec)
  const bounds = [
    '--seed=1',
    '--max-examples=15',

    '--request-timeout=30',
    '--max-redirects=0',
    '--generation-database=none',
  ]
  const { code, stdout, stderr } = await attempt(
    [
      join(bin, 'st'),
      'run',
      'spec.json',
      `--url=${worker.url}`,
      `--checks=${CHECKS}`,
      '--suppress-health-check=all',
      ...bounds,
    ],
    {
      cwd,
      env: {
        ...process.env,
        FORBIDDEN_CLASSES,
        SCHEMATHESIS_HOOKS: join(FOLDER, 'hooks.py'),
        PYTHONDONTWRITEBYTECODE: '1',
      },
    },
  )

  expect(code === 0 ? '' : stdout + stderr).toBe('')
  expect(Number(/(\d+) generated/.exec(stdout)?.[1])).toBeGreaterThan(100)
  expect(worker.logs()).not.toMatch(/Uncaught error| failed: /)
  await worker.api.get('/health').expect(200)
}, 600_000)
