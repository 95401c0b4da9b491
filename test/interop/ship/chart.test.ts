import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'yaml'
import { readProperties } from '../../../src/config/properties.ts'
import { tempDir } from '../../support/cleanup.ts'
import { INSTALL_MS, attempt, program, run } from '../../support/programs.ts'
import { CHART, REQUIRED, helm, render } from '../../support/ship/helm.ts'
import { type Resource, find } from '../../support/ship/resources.ts'

beforeAll(() => Promise.all([program('helm'), program('promtool'), program('actionlint')]), INSTALL_MS)

const podOf = (resources: Resource[]) => find(resources, 'Deployment').spec.template
const ref = (name: string, key: string) => ({ secretKeyRef: { name, key } })

function write(text: string) {
  const file = join(tempDir(), 'file')
  writeFileSync(file, text)
  return file
}

const settingsOf = (resources: Resource[]) =>
  readProperties(write(find(resources, 'ConfigMap', 'shop-millrace').data!['worker.properties']!))
const connectorsOf = (resources: Resource[]) =>
  Object.values(find(resources, 'ConfigMap', 'shop-millrace-files').data ?? {}).map((text) => JSON.parse(text))

test('helm lint has no complaint', async () => {
  expect(await helm(['lint', '--strict', CHART], REQUIRED)).toContain('0 chart(s) failed')
})

test('the workflow is valid, and runs .ci/run', async () => {
  const file = '.github/workflows/ci.yaml'
  expect(await attempt([await program('actionlint'), file])).toMatchObject({ code: 0, stdout: '' })
  expect(parse(readFileSync(file, 'utf8')).jobs.test.steps).toContainEqual({ run: '.ci/run' })
})

test('by default it asks for credentials, mounts no token, and adds nothing optional', async () => {
  const resources = await render({}, '--skip-tests')
  expect(resources.map(({ kind }) => kind).sort()).toEqual([
    'ConfigMap',
    'ConfigMap',
    'Deployment',
    'PodDisruptionBudget',
    'Secret',
    'Service',
  ])
  expect(podOf(resources).spec).toMatchObject({
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    topologySpreadConstraints: [{ topologyKey: 'kubernetes.io/hostname' }, {}],
    containers: [
      {
        env: [{}, { name: 'CONNECT_rest_auth_user_admin_password', valueFrom: ref('shop-millrace', 'password') }],
        securityContext: { readOnlyRootFilesystem: true },
        startupProbe: { httpGet: { path: '/health/live' } },
        livenessProbe: { httpGet: { path: '/health/live' } },
        readinessProbe: { httpGet: { path: '/health/ready' } },
      },
    ],
  })
  expect(await settingsOf(resources)).toMatchObject({ 'group.id': 'data.shop-millrace', listeners: 'http://:8083' })
})

test('an existing Secret, or no credentials at all, makes no Secret', async () => {
  const own = await render({ rest: { auth: { username: 'Ops-team', existingSecret: 'mine', passwordKey: 'pw' } } })
  const open = await render({ rest: { auth: { enabled: false } } })
  expect([...own, ...open].filter(({ kind }) => kind === 'Secret')).toEqual([])
  expect(podOf(own).spec.containers[0]!.env).toContainEqual({
    name: 'CONNECT_rest_auth_user_Ops___team_password',
    valueFrom: ref('mine', 'pw'),
  })
  expect(await settingsOf(open)).toMatchObject({ 'rest.auth': 'none' })
})

test('promise 6: settings reach the worker as they were written, however they are typed', async () => {
  const texts = {
    'a b:c=d': 'C:\\new\nline é',
    'a.template': '{{ fail "no" }} $(HOME) # "x"',
    digits: '9007199254740993',
  }
  const config = { ...texts, big: 1_048_576_000, half: 0.5, off: false, list: ['a', 7], unset: null }
  const expected = { ...texts, big: '1048576000', half: '0.5', off: 'false', list: 'a,7' }
  const connectors = { 'a/b: "c"': { config, state: 'paused' }, '.hidden': { config: { x: 1 } }, removed: null }
  const resources = await render({ config, connectors }, '--set', 'connectors.typed.config.tasks.max=2')
  expect(await settingsOf(resources)).toMatchObject(expected)
  expect(connectorsOf(resources).sort((a, b) => (a.name < b.name ? -1 : 1))).toEqual([
    { name: '.hidden', config: { x: '1' } },
    { name: 'a/b: "c"', config: expected, state: 'paused' },
    { name: 'typed', config: { 'tasks.max': '2' } },
  ])
  const files = Object.keys(find(resources, 'ConfigMap', 'shop-millrace-files').data!)
  expect(files.filter((name) => !/^\w[\w.-]*\.json$/.test(name))).toEqual([])
})

test("lists of plugins and providers add to the chart's, and the grace period follows the drain", async () => {
  const config = { 'plugin.path': '/more', 'config.providers': ['env'], 'task.shutdown.graceful.timeout.ms': 90_000 }
  const resources = await render({ config, kafka: { bootstrapServers: ['a:1', 'b:2'] } })
  expect(await settingsOf(resources)).toMatchObject({
    'bootstrap.servers': 'a:1,b:2',
    'plugin.path': '/opt/millrace/plugins,/more',
    'config.providers': 'secret,env',
  })
  expect(podOf(resources).spec.terminationGracePeriodSeconds).toBe(115)
})

test('an autoscaler owns the number of replicas, and a digest pins the image', async () => {
  const digest = `sha256:${'0'.repeat(64)}`
  const resources = await render({ autoscaling: { enabled: true }, image: { ...REQUIRED.image, digest } })
  expect(find(resources, 'Deployment').spec).not.toHaveProperty('replicas')
  expect(podOf(resources).spec.containers[0]!.image).toBe(`example.test/millrace@${digest}`)
})

test('the longest release name gives names that fit', async () => {
  const values = { ...REQUIRED, monitoring: { dashboard: { enabled: true } } }
  const names = (await helm(['template', 'r'.repeat(53), CHART], values)).match(/(?<=^ {2}name: ).*/gm)!
  expect(Math.max(...names.map((name) => name.length))).toBe(63)
})

test("the PrometheusRule holds the shipped rules, for this release's workers only", async () => {
  const monitoring = { prometheusRule: { enabled: true, alertLabels: { team: 'data' } }, dashboard: { enabled: true } }
  const resources = await render({ monitoring })
  const { spec } = find(resources, 'PrometheusRule')
  const selector = `job="${find(resources, 'Service').metadata.name}", namespace="data"`
  const shipped = parse(readFileSync('monitoring/alerts.yaml', 'utf8').replaceAll('job="millrace"', selector))
  for (const { labels } of shipped.groups[0].rules) if (labels) labels.team = 'data'
  expect(spec).toEqual(shipped)
  expect(await run([await program('promtool'), 'check', 'rules', write(stringify(spec))])).toContain('SUCCESS')
  expect(find(resources, 'ConfigMap', 'shop-millrace-dashboard').data!['millrace.json']!.trim()).toBe(
    readFileSync('monitoring/dashboard.json', 'utf8').trim(),
  )
})

test('the values in the guide render', async () => {
  const blocks = [...readFileSync('docs/deploy.md', 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)]
  const files = blocks.flatMap(([, text]) => ['--values', write(text!)])
  expect(blocks.length).toBeGreaterThan(2)
  const text = await helm(['template', 'millrace', CHART, ...files])
  for (const kind of ['ServiceMonitor', 'PrometheusRule', 'NetworkPolicy']) expect(text).toContain(`kind: ${kind}`)
})

const sasl = (more: object) => ({ kafka: { ...REQUIRED.kafka, sasl: more } })
const connector = (config: object) => ({ connectors: { a: { config } } })

test.each([
  ['no image', { image: {} }, 'Set image.repository'],
  ['no brokers', { kafka: { bootstrapServers: [] } }, 'Set kafka.bootstrapServers'],
  ['a mistyped value', { replicas: 3 }, 'replicas'],
  ['a login without a mechanism', sasl({ secretName: 'login' }), 'Set kafka.sasl.mechanism'],
  ['a mechanism without a login', sasl({ mechanism: 'PLAIN' }), 'Set kafka.sasl.secretName'],
  ['OAuth without a server', sasl({ mechanism: 'OAUTHBEARER', secretName: 'login' }), 'Set kafka.sasl.tokenUrl'],
  ['Kerberos', sasl({ mechanism: 'GSSAPI', secretName: 'login' }), 'mechanism'],
  ['a listener that the probes would miss', { config: { listeners: 'http://:1' } }, 'Remove listeners'],
  ['a connector without config', { connectors: { a: { topics: 'a' } } }, 'config'],
  ['a number that Helm has rounded', connector({ id: 9_007_199_254_740_993n }), 'value of id in quotes'],
  ['half a reference', connector({ key: { secretKeyRef: { name: 'a' } } }), 'key'],
  ["a reference in a pod's form", connector({ key: { valueFrom: ref('a', 'b') } }), 'valueFrom'],
  ['a reference that leaves its folder', connector({ key: ref('../config', 'b') }), 'name'],
])('%s is refused by name', async (_, values, words) => {
  await expect(render(values)).rejects.toThrow(new RegExp(`Error: .*${words}`, 's'))
})
