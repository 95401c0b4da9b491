/** As much of Kubernetes' objects as the tests read. */
export interface Resource {
  kind: string
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> }
  data?: Record<string, string>
  spec: PodSpec & { template: Resource; [member: string]: unknown }
}

interface PodSpec {
  containers: Container[]
  initContainers?: Container[]
  volumes?: Volume[]
  terminationGracePeriodSeconds?: number
}

type ProbeName = 'startupProbe' | 'livenessProbe' | 'readinessProbe'

export interface Container extends Partial<Record<ProbeName, { httpGet: { path: string; port: string } }>> {
  image: string
  command?: string[]
  args?: string[]
  env?: Variable[]
  ports?: { name: string; containerPort: number }[]
  volumeMounts?: { name: string; mountPath: string }[]
}

export interface Variable {
  name: string
  value?: string
  valueFrom?: { secretKeyRef?: { name: string; key: string }; fieldRef?: { fieldPath: string } }
}

export interface Volume {
  name: string
  configMap?: { name: string }
  secret?: { secretName: string; items?: { key: string; path: string }[] }
}

export function find(resources: readonly Resource[], kind: string, name?: string): Resource {
  const found = resources.find((each) => each.kind === kind && (name === undefined || each.metadata.name === name))
  if (!found) throw new Error(`There is no ${kind} ${name ?? ''}`)
  return found
}

export function secret(name: string, values: Record<string, string | Buffer>): Resource {
  const encoded = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')])
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name },
    data: Object.fromEntries(encoded),
  } as unknown as Resource
}
