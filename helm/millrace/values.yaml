# A comment that starts with "--" goes into the table in README.md, which ../readme.ts prints.

image:
  # -- Where you pushed the image that you built. Required, since none is published.
  repository: ''
  # -- Default: the chart's `appVersion`.
  tag: ''
  # -- A `sha256:` digest, which takes the place of the tag.
  digest: ''
  # -- When to pull the image.
  pullPolicy: IfNotPresent
  # -- Secrets for the registry, as `- name: ...`.
  pullSecrets: []

# -- Number of workers, unless `autoscaling` is on.
replicaCount: 2
# -- Name of the Deployment, the Service and the rest. Default: made from the release's name.
fullnameOverride: ''

kafka:
  # -- Brokers as `host:port`, in a list or with commas. Required.
  bootstrapServers: ''
  tls:
    # -- Use TLS with the public CAs. Naming either Secret below turns TLS on too.
    enabled: false
    ca:
      # -- Secret with the CAs to trust.
      secretName: ''
      # -- Its key that holds them, as PEM, JKS or PKCS12.
      key: ca.crt
      # -- Its key that holds the store's password, if there is one.
      passwordKey: ''
    client:
      # -- Secret with a client certificate, for mutual TLS.
      secretName: ''
      # -- Its key that holds the certificates, as PEM.
      certKey: tls.crt
      # -- Its key that holds the private key, as PEM.
      keyKey: tls.key
  sasl:
    # -- `PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512` or `OAUTHBEARER`.
    mechanism: ''
    # -- User name, or OAuth client id. Default: the Secret's `username` key.
    username: ''
    # -- Secret with the password, or the OAuth client secret.
    secretName: ''
    # -- Its key that holds it.
    passwordKey: password
    # -- Where OAuth tokens come from.
    tokenUrl: ''

rest:
  auth:
    # -- Ask for credentials. Without them, whoever reaches the Service can change connectors.
    enabled: true
    # -- Name of the administrator.
    username: admin
    # -- Secret with the password. Default: a random password, made at install and kept on upgrade.
    existingSecret: ''
    # -- The key that holds the password.
    passwordKey: password

# -- Worker settings. A value may be `{secretKeyRef: {name: ..., key: ...}}`. `group.id` defaults to `<namespace>.<name>`.
config: {}

# -- Connectors by name, each with a `config` and perhaps a `state`. A value may be a `secretKeyRef` here too.
connectors: {}
# -- More Secrets for connectors made through the API, as `${secret:/etc/millrace/secrets/<name>:<key>}`.
connectorSecrets: []

plugins:
  # -- Volumes with plugins, each a `name` and a source such as `configMap` or `persistentVolumeClaim`.
  volumes: []
  # -- Containers that copy plugins into `/plugins` before the worker starts.
  initContainers: []

service:
  # -- Type of the Service.
  type: ClusterIP
  # -- Its port.
  port: 8083
  # -- Its annotations.
  annotations: {}

# -- A worker uses one core at most. Its heap is sized from the memory limit.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

autoscaling:
  # -- Scale by CPU. Workers beyond the number of tasks stay idle.
  enabled: false
  # -- Fewest workers.
  minReplicas: 2
  # -- Most workers.
  maxReplicas: 6
  # -- Average CPU use of a worker to aim for.
  targetCpu: 600m

podDisruptionBudget:
  # -- Limit how many workers a node drain evicts at once.
  enabled: true
  # -- That limit, as a number or a percentage.
  maxUnavailable: 1

networkPolicy:
  # -- Let only `helm test` and the peers below reach the workers.
  enabled: false
  # -- Peers that may reach the REST port. List Prometheus too.
  from: []
  # -- Egress rules for Kafka and the targets. With any, all else but DNS is blocked.
  egress: []

monitoring:
  serviceMonitor:
    # -- Have the Prometheus Operator scrape the workers.
    enabled: false
    # -- Time between scrapes.
    interval: 30s
  prometheusRule:
    # -- Install the alert rules. They expect the ServiceMonitor's `job` and `namespace` labels.
    enabled: false
    # -- Labels for every alert, for routing.
    alertLabels: {}
  dashboard:
    # -- Install the dashboard as a ConfigMap, for Grafana's sidecar.
    enabled: false
    # -- The labels that the sidecar looks for.
    labels:
      grafana_dashboard: '1'
  # -- Labels by which your Prometheus selects ServiceMonitors and PrometheusRules.
  labels: {}

# -- A service account of your own. No API token is mounted in any case.
serviceAccountName: ''
# -- More labels for the pods.
podLabels: {}
# -- More annotations for the pods.
podAnnotations: {}
# -- More environment variables.
extraEnv: []
# -- More volumes.
extraVolumes: []
# -- Where the worker mounts them.
extraVolumeMounts: []
# -- Default: spread over nodes and zones where possible.
topologySpreadConstraints: []
# -- As in a pod.
nodeSelector: {}
# -- As in a pod.
tolerations: []
# -- As in a pod.
affinity: {}
# -- As in a pod.
priorityClassName: ''

# -- Meets the restricted Pod Security level. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile:
    type: RuntimeDefault

# -- For the worker, and the default for init containers.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
