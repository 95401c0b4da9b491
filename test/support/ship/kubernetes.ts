import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Certificates } from '../certificates.ts'
import { tempDir } from '../cleanup.ts'
import { type Program, program, run, serve } from '../programs.ts'
import { eventually, freePort } from '../wait.ts'
import type { Resource } from './resources.ts'

export const NAMESPACE = 'data'

export interface Kubernetes {
  readonly kubeconfig: string
  /** For a shell in which kubectl reaches this cluster and no other. */
  readonly env: NodeJS.ProcessEnv
  /** In the namespace. */
  kubectl(this: void, args: readonly string[], input?: object): Promise<string>
  create(this: void, ...items: object[]): Promise<string>
  list(this: void, kinds: string): Promise<Resource[]>
}

/** A real control plane on loopback, with a namespace that enforces the restricted level. Its pods stay Pending. */
export async function startKubernetes(certificates: Certificates): Promise<Kubernetes> {
  const HOME = tempDir()
  const kubeconfig = join(HOME, 'kubeconfig')
  const path = await program('kubectl')
  const env = { HOME, KUBECONFIG: kubeconfig, PATH: `${dirname(path)}:${process.env.PATH}` }
  const kubectl: Kubernetes['kubectl'] = (args, input) =>
    run([path, '--namespace', NAMESPACE, ...args], { env, input: input && JSON.stringify(input) })
  const create: Kubernetes['create'] = (...items) =>
    kubectl(['create', '--filename', '-'], { apiVersion: 'v1', kind: 'List', items })
  const list: Kubernetes['list'] = async (kinds) => JSON.parse(await kubectl(['get', kinds, '--output', 'json'])).items

  const { logs } = await startApiServer(HOME, kubeconfig, certificates)
  await eventually(() => kubectl(['get', '--raw', '/readyz']), 120_000).catch((cause: unknown) => {
    throw new Error(`The API server did not start:\n${logs().slice(-4000)}`, { cause })
  })
  const controllers = 'deployment,replicaset,serviceaccount,garbagecollector'
  await start('kube-controller-manager', { kubeconfig, controllers, 'secure-port': 0, 'leader-elect': false })
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' }
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels } }
  await create(namespace, operatorKind('ServiceMonitor'), operatorKind('PrometheusRule'))
  await eventually(() => kubectl(['get', 'serviceaccount/default']), 60_000)
  return { kubeconfig, env, kubectl, create, list }
}

async function start(
  name: Program,
  flags: Record<string, string | number | boolean>,
): Promise<{ logs(this: void): string }> {
  return serve([await program(name), ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)], {})
}

async function startApiServer(
  folder: string,
  kubeconfig: string,
  { ca, server }: Certificates,
): ReturnType<typeof start> {
  const [store, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`]
  const [port, token, tokens] = [await freePort(), randomBytes(16).toString('hex'), join(folder, 'tokens.csv')]
  writeFileSync(tokens, `${token},tester,tester,system:masters\n`)
  const config = {
    clusters: [
      { name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': ca.certFile } },
    ],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  }
  writeFileSync(kubeconfig, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }), { mode: 0o600 })
  await start('etcd', {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': store,
    'advertise-client-urls': store,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  })
  return start('kube-apiserver', {
    'etcd-servers': store,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'tls-cert-file': server.certFile,
    'tls-private-key-file': server.keyFile,
    'token-auth-file': tokens,
    'authorization-mode': 'RBAC',
    'service-account-issuer': 'test',
    'service-account-key-file': server.keyFile,
    'service-account-signing-key-file': server.keyFile,
    'service-cluster-ip-range': '192.0.2.0/24',
  })
}

/** Stands in for one of the Prometheus Operator's definitions, and accepts any content. */
function operatorKind(kind: string): object {
  const [group, plural] = ['monitoring.coreos.com', `${kind.toLowerCase()}s`]
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  }
}
