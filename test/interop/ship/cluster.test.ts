import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import supertest from 'supertest'
import { createCertificates, writeTruststore } from '../../support/certificates.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { INSTALL_MS, attempt, run, serve } from '../../support/programs.ts'
import { passwordOf, startSecureBroker } from '../../support/security/broker.ts'
import { CHART, REQUIRED, helm, render } from '../../support/ship/helm.ts'
import { type Kubernetes, NAMESPACE, startKubernetes } from '../../support/ship/kubernetes.ts'
import { LocalPod, imageRoot } from '../../support/ship/pod.ts'
import { type Resource, find, secret } from '../../support/ship/resources.ts'
import { startTokenServer } from '../../support/token-server.ts'
import { eventually, freePort } from '../../support/wait.ts'

const certificates = await createCertificates()
const [broker, gorse, collector] = await Promise.all([
  startSecureBroker(certificates, []),
  startGorseStandIn(),
  startCollector(),
])
const ref = (name: string, key: string) => ({ secretKeyRef: { name, key } })

// Saved with a final line break, as `echo` does.
const SECRETS = [
  secret('kafka-ca', { 'ca.crt': certificates.ca.cert }),
  secret('kafka-login', { username: 'root\n', password: `${passwordOf('root')}\n` }),
  secret('gorse.keys', { 'api-key': `${gorse.config['gorse.api.key']}\n` }),
]

describe('on a real API server', () => {
  const connectors = {
    clicks: { config: collector.sourceConfig() },
    feedback: {
      config: {
        'connector.class': 'GorseSinkConnector',
        topics: ['feedback'],
        'gorse.endpoint': gorse.api.url,
        'gorse.api.key': ref('gorse.keys', 'api-key'),
      },
    },
  }
  const marking = {
    ...collector.sinkConfig('feedback'),
    transforms: 'mark',
    'transforms.mark.type': 'test.Mark',
  }
  const mark = `import { defineTransform } from 'millrace'
    export default defineTransform({ name: 'test.Mark', open: () => (record) => ({ ...record, value: 'marked' }) })`
  const values = {
    ...REQUIRED,
    kafka: {
      bootstrapServers: broker.addresses.SASL_SSL,
      tls: { ca: { secretName: 'kafka-ca' } },
      sasl: { mechanism: 'SCRAM-SHA-512', secretName: 'kafka-login' },
    },
    config: { 'offset.storage.partitions': 1, 'status.storage.partitions': 1 },
    connectors: connectors as object,
    plugins: {
      volumes: [{ name: 'mark', configMap: { name: 'mark' } }],
      initContainers: [
        { name: 'http', image: 'example.test/http', command: ['cp', join(TEST_PLUGINS, 'http.js'), '/plugins'] },
      ],
    },
    networkPolicy: { enabled: true, from: [{ namespaceSelector: {} }], egress: [{ ports: [{ port: 9093 }] }] },
    monitoring: { serviceMonitor: { enabled: true }, prometheusRule: { enabled: true }, dashboard: { enabled: true } },
  }
  const root = imageRoot()
  let kubernetes: Kubernetes
  let notes: string
  const workers: Awaited<ReturnType<typeof startPod>>[] = []

  const release = (verb: string, given?: object) =>
    helm([verb, 'shop', ...(given ? [CHART] : []), '--namespace', NAMESPACE], given, kubernetes.kubeconfig)
  const mountable = () => kubernetes.list('configmaps,secrets')
  const password = async () => atob(find(await mountable(), 'Secret', 'shop-millrace').data!.password!)

  /** Two workers cannot share the pods' port, so each is given one on loopback. */
  async function startPod(resource: Resource) {
    const pod = new LocalPod(resource, await mountable(), root)
    const { command, env } = await pod.prepare()
    const url = `http://127.0.0.1:${await freePort()}`
    const worker = serve(command, { ...env, CONNECT_LISTENERS: url })
    for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe'] as const) {
      await eventually(() => supertest(url).get(pod.container[probe]!.httpGet.path).expect(200)).catch((cause) => {
        throw new Error(worker.logs(), { cause })
      })
    }
    return { ...worker, pod, url, api: supertest.agent(url).auth('admin', await password()) }
  }

  /** Runs `helm test`, with the hook's pod run here and its exit reported as a kubelet would. */
  async function helmTest(PATIENCE_MS: string) {
    await kubernetes.kubectl(['delete', 'pod', 'shop-millrace-test', '--ignore-not-found'])
    const verdict = release('test').then(
      () => 'passed',
      () => 'failed',
    )
    const hook = await eventually(async () => find(await kubernetes.list('pods'), 'Pod', 'shop-millrace-test'))
    const { command, env } = await new LocalPod(hook, await mountable()).prepare()
    expect(env.WORKERS).toBe('http://shop-millrace:8083')
    const { code, stdout, stderr } = await attempt(command, { env: { ...env, WORKERS: workers[1]!.url, PATIENCE_MS } })
    const status = JSON.stringify({ status: { phase: code === 0 ? 'Succeeded' : 'Failed' } })
    await kubernetes.kubectl(['patch', 'pod', hook.metadata.name, '--subresource=status', '--patch', status])
    return `${await verdict}: ${stdout}${stderr}`
  }

  async function upgrade(more: object) {
    await release('upgrade', { ...values, ...more })
    const resources = await mountable()
    for (const { pod } of workers) pod.sync(resources)
  }

  beforeAll(async () => {
    ;[kubernetes] = await Promise.all([startKubernetes(certificates), broker.kafka.createTopic('feedback')])
    const plugin = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mark' }, data: { 'mark.mjs': mark } }
    await kubernetes.create(...SECRETS, plugin)
    notes = await release('install', values)
  }, INSTALL_MS)

  test('the namespace refuses a pod that is not restricted', async () => {
    const spec = { containers: [{ name: 'a', image: 'example.test/a' }] }
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'unrestricted' }, spec }
    await expect(kubernetes.create(pod)).rejects.toThrow('violates PodSecurity "restricted')
  })

  test('two pods are admitted, and workers started from them pass their probes and move records', async () => {
    const pods = await eventually(async () => {
      const selector = find(await kubernetes.list('services'), 'Service').spec.selector as object
      const all = await kubernetes.list('pods')
      expect(all).toMatchObject([{ metadata: { labels: selector } }, { metadata: { labels: selector } }])
      return all
    })
    for (const pod of pods) workers.push(await startPod(pod))
    collector.outbox.push({ topic: 'feedback', value: { type: 'click', user_id: 'u1', item_id: 'i1' } })
    await eventually(() => expect(gorse.store.feedback.size).toBe(1))
    await eventually(async () => {
      const { body } = await workers[0]!.api.get('/connectors?expand=status')
      const hosts = [body.clicks, body.feedback].map(({ status }) => status.tasks[0].worker_id.split(':')[0])
      expect(new Set(hosts)).toEqual(new Set(pods.map(({ metadata }) => metadata.name)))
    })
  })

  test('the curl command in the notes works, and a request without its password does not', async () => {
    const { url } = workers[0]!
    const script = notes
      .match(/^ {2}(?:PASSWORD=|curl ).*/gm)!
      .join('\n')
      .replace('http://127.0.0.1:8083', url)
    expect(notes).toContain('port-forward service/shop-millrace 8083:8083')
    expect(JSON.parse(await run(['sh', '-ec', script], { env: kubernetes.env }))).toHaveProperty('feedback.status')
    await supertest(url).get('/connectors').expect(401)
  })

  test("promise 7: no secret is in a ConfigMap, an answer or a log, and a connector cannot read the worker's", async () => {
    const { api, logs } = workers[0]!
    const shown = [
      JSON.stringify(await kubernetes.list('configmaps,pods')),
      (await api.get('/connectors?expand=info')).text,
      logs(),
    ]
    for (const value of [passwordOf('root'), await password()]) expect(shown.join()).not.toContain(value)
    expect((await api.get('/connectors/feedback/config')).body['gorse.api.key']).toMatch(/^\$\{secret:/)
    const config = collector.sinkConfig('feedback', { 'http.secret': `\${secret:${root}/etc/millrace/kafka:ca}` })
    await api
      .put('/connectors/nosy/config')
      .send(config)
      .expect(400, /is outside/)
  })

  test('helm test passes', async () => {
    expect(await helmTest('30000')).toMatch(/^passed: The workers are healthy/)
  })

  test('an upgrade keeps the password, and changes connectors without replacing a pod', async () => {
    const before = await password()
    await upgrade({ connectors: { feedback: connectors.feedback, marked: { config: marking } } })
    await eventually(() => expect(collector.values()).toEqual(['marked']))
    await eventually(async () =>
      expect((await workers[0]!.api.get('/connectors')).body).toEqual(['feedback', 'marked']),
    )
    expect(await password()).toBe(before)
    expect(await kubernetes.list('replicasets')).toHaveLength(1)
  })

  test('helm test names a declared connector that is refused', async () => {
    await upgrade({
      connectors: { feedback: connectors.feedback, typo: { config: { 'connector.class': 'NoSuchSink' } } },
    })
    expect(await helmTest('0')).toMatch(/^failed: .*typo does not exist/s)
  })

  test('an upgrade of a worker setting replaces the pods', async () => {
    const before = await password()
    await upgrade({ config: { 'log.level': 'WARN' }, autoscaling: { enabled: true } })
    await eventually(async () => expect(await kubernetes.list('replicasets')).toHaveLength(2))
    expect(await kubernetes.list('horizontalpodautoscalers')).toHaveLength(1)
    expect(await password()).toBe(before)
  })

  test('workers end cleanly, and an uninstall leaves only what was there before', async () => {
    expect(await Promise.all(workers.map(({ stop }) => stop()))).toEqual([0, 0])
    await release('uninstall')
    const kinds = 'deployments,services,configmaps,secrets,pdb,hpa,networkpolicies,servicemonitors,prometheusrules'
    const left = (await kubernetes.list(kinds)).map(({ metadata }) => metadata.name)
    expect(left.sort()).toEqual(['gorse.keys', 'kafka-ca', 'kafka-login', 'mark'])
  })
})

describe('the other ways to secure Kafka', () => {
  const { ca, client } = certificates
  const trust = { ca: { secretName: 'kafka-ca' } }
  const WAYS = {
    async 'mutual TLS with a PKCS12 truststore'() {
      const store = readFileSync(await writeTruststore(ca, 'PKCS12', 'store-s3cret'))
      const tls = {
        ca: { secretName: 'own', key: 'ca.p12', passwordKey: 'ca.password' },
        client: { secretName: 'own' },
      }
      const own = { 'ca.p12': store, 'ca.password': 'store-s3cret', 'tls.crt': client.cert, 'tls.key': client.key }
      return { kafka: { bootstrapServers: broker.addresses.SSL, tls }, own }
    },
    async 'PLAIN without TLS'() {
      const sasl = { mechanism: 'plain', username: 'root', secretName: 'own', passwordKey: 'pw' }
      return { kafka: { bootstrapServers: broker.addresses.SASL_PLAINTEXT, sasl }, own: { pw: passwordOf('root') } }
    },
    async OAuth() {
      const { url } = await startTokenServer('root', 'client-s3cret')
      const sasl = { mechanism: 'OAUTHBEARER', username: 'root', secretName: 'own', tokenUrl: url }
      return {
        kafka: { bootstrapServers: broker.addresses.SASL_SSL, tls: trust, sasl },
        own: { password: 'client-s3cret' },
      }
    },
  }

  test.each(Object.entries(WAYS))('%s passes millrace check, with no warning', async (_, way) => {
    const { kafka, own } = await way()
    const resources = await render({ kafka, config: { 'group.id': 'checked' } })
    const pod = new LocalPod(find(resources, 'Deployment').spec.template, [
      ...resources,
      ...SECRETS,
      secret('own', own),
    ])
    const { command, env } = await pod.prepare()
    const { code, stdout } = await attempt(command.with(command.indexOf('start'), 'check'), { env })
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.not.stringMatching(/^(?:warning|error)/m) })
  })
})
