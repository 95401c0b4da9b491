{{- $name := include "millrace.fullname" . }}
{{- $secrets := (include "millrace.connectors" . | fromJson).secrets }}
{{- $drainMs := get (include "millrace.settings" . | fromJson) "task.shutdown.graceful.timeout.ms" | default "5000" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "millrace.metadata" (dict "root" .) | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels: {{- include "millrace.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "millrace.selectorLabels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include "millrace.properties" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "millrace.podSpec" . | nindent 6 }}
      # The drain, plus time for the hook below, the last commits and leaving the group.
      terminationGracePeriodSeconds: {{ div (atoi (trim $drainMs)) 1000 | add 25 }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "millrace.selectorLabels" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- with .Values.plugins.initContainers }}
      initContainers:
        {{- range . }}
        {{- $mounts := append (.volumeMounts | default list) (dict "name" "plugins" "mountPath" "/plugins") }}
        {{- $container := set (deepCopy .) "volumeMounts" $mounts }}
        {{- $_ := set $container "securityContext" (.securityContext | default $.Values.securityContext) }}
        {{- $_ := set $container "resources" (.resources | default $.Values.resources) }}
        {{- list $container | toYaml | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: worker
          {{- include "millrace.image" . | nindent 10 }}
          args: [start, /etc/millrace/config/worker.properties]
          env:
            # Statuses then name the pod.
            - name: CONNECT_REST_ADVERTISED_HOST_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            {{- include "millrace.secretEnv" . | trim | nindent 12 }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: rest
              containerPort: 8083
          # Neither this nor the next depends on Kafka or a connector, since a restart would not help those.
          startupProbe:
            httpGet: { path: /health/live, port: rest }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /health/live, port: rest }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: rest }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service stop sending requests before the port closes.
            preStop:
              exec:
                command: [sleep, '3']
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/millrace/config, readOnly: true }
            - { name: connectors, mountPath: /etc/millrace/connectors, readOnly: true }
            {{- if .Values.kafka.tls.ca.secretName }}
            - { name: kafka-ca, mountPath: /etc/millrace/kafka, readOnly: true }
            {{- end }}
            {{- range $secrets }}
            - { name: secret-{{ sha256sum . | trunc 12 }}, mountPath: /etc/millrace/secrets/{{ . }}, readOnly: true }
            {{- end }}
            {{- if .Values.plugins.initContainers }}
            - { name: plugins, mountPath: /plugins, readOnly: true }
            {{- end }}
            {{- range .Values.plugins.volumes }}
            - { name: plugin-{{ .name }}, mountPath: /etc/millrace/plugins/{{ .name }}, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: config, configMap: { name: {{ $name }} } }
        - { name: connectors, configMap: { name: {{ $name }}-files } }
        {{- with .Values.kafka.tls.ca }}
        {{- if .secretName }}
        - name: kafka-ca
          secret:
            secretName: {{ quote .secretName }}
            items: [{ key: {{ quote .key }}, path: ca }]
        {{- end }}
        {{- end }}
        {{- range $secrets }}
        - { name: secret-{{ sha256sum . | trunc 12 }}, secret: { secretName: {{ quote . }} } }
        {{- end }}
        {{- if .Values.plugins.initContainers }}
        - { name: plugins, emptyDir: {} }
        {{- end }}
        {{- range .Values.plugins.volumes }}
        - {{ merge (dict "name" (print "plugin-" .name)) . | toJson }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
