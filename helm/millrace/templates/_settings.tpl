{{/*
Puts the settings in .from into .into, each as text or as a secretKeyRef. Nested maps become dotted keys, since
--set makes such maps of them, and lists are joined with commas.
*/}}
{{- define "millrace.flatten" -}}
{{- range $name, $value := .from }}
  {{- $key := print $.prefix $name }}
  {{- if kindIs "map" $value }}
    {{- if hasKey $value "secretKeyRef" }}
      {{- $_ := set $.into $key $value }}
    {{- else }}
      {{- include "millrace.flatten" (dict "from" $value "into" $.into "prefix" (print $key ".")) }}
    {{- end }}
  {{- else if not (kindIs "invalid" $value) }}
    {{- $texts := list }}
    {{- range (kindIs "slice" $value | ternary $value (list $value)) }}
      {{- if and (kindIs "float64" .) (ge (maxf . (subf 0 .)) 9007199254740992.0) }}
        {{- fail (printf "Put the value of %s in quotes: Helm has rounded that number" $key) }}
      {{- end }}
      {{- $texts = append $texts (kindIs "string" . | ternary . (toJson .)) }}
    {{- end }}
    {{- $_ := set $.into $key (join "," $texts) }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Kafka's security, for the worker's own clients and every task's. */}}
{{- define "millrace.kafkaSettings" -}}
{{- $tls := .tls }}
{{- $sasl := .sasl }}
{{- $protocol := or $tls.enabled $tls.ca.secretName $tls.client.secretName | empty | ternary "PLAINTEXT" "SSL" }}
bootstrap.servers: {{ .bootstrapServers | default "" | required "Set kafka.bootstrapServers" | toJson }}
security.protocol: {{ if $sasl.mechanism }}SASL_{{ end }}{{ $protocol }}
task.clients.share.security: true
{{- with $tls.ca.secretName }}
ssl.truststore.location: /etc/millrace/kafka/ca
{{- if $tls.ca.passwordKey }}
ssl.truststore.password: {{ include "millrace.ref" (list . $tls.ca.passwordKey) }}
{{- end }}
{{- end }}
{{- with $tls.client.secretName }}
ssl.keystore.certificate.chain: {{ include "millrace.ref" (list . $tls.client.certKey) }}
ssl.keystore.key: {{ include "millrace.ref" (list . $tls.client.keyKey) }}
{{- end }}
{{- if or $sasl.mechanism $sasl.secretName $sasl.username $sasl.tokenUrl }}
{{- $secret := required "Set kafka.sasl.secretName" $sasl.secretName }}
{{- $user := empty $sasl.username | ternary (include "millrace.ref" (list $secret "username")) (toJson $sasl.username) }}
{{- $password := include "millrace.ref" (list $secret $sasl.passwordKey) }}
sasl.mechanism: {{ required "Set kafka.sasl.mechanism" $sasl.mechanism | toJson }}
{{- if eq (upper $sasl.mechanism) "OAUTHBEARER" }}
sasl.jaas.config: OAuthBearerLoginModule required;
sasl.oauthbearer.token.endpoint.url: {{ required "Set kafka.sasl.tokenUrl" $sasl.tokenUrl | toJson }}
sasl.oauthbearer.client.credentials.client.id: {{ $user }}
sasl.oauthbearer.client.credentials.client.secret: {{ $password }}
{{- else }}
sasl.username: {{ $user }}
sasl.password: {{ $password }}
{{- end }}
{{- end }}
{{- end }}

{{- define "millrace.ref" -}}
{{ dict "secretKeyRef" (dict "name" (first .) "key" (last .)) | toJson }}
{{- end }}

{{- define "millrace.chartSettings" -}}
group.id: {{ printf "%s.%s" .Release.Namespace (include "millrace.fullname" .) | quote }}
listeners: http://:8083
connectors.path: /etc/millrace/connectors
config.providers: secret
config.providers.secret.class: DirectoryConfigProvider
config.providers.secret.param.allowed.paths: /etc/millrace/secrets
plugin.path:
  - /opt/millrace/plugins
  {{- if .Values.plugins.initContainers }}
  - /plugins
  {{- end }}
  {{- range .Values.plugins.volumes }}
  - /etc/millrace/plugins/{{ .name }}
  {{- end }}
{{- if .Values.rest.auth.enabled }}
rest.auth.user.{{ .Values.rest.auth.username }}.password: {{- include "millrace.restPassword" . | nindent 2 }}
{{- else }}
rest.auth: none
{{- end }}
{{- include "millrace.kafkaSettings" .Values.kafka }}
{{- end }}

{{/* All of the worker's settings, as JSON: the chart's, and then those under config. */}}
{{- define "millrace.settings" -}}
{{- $all := dict }}
{{- $given := dict }}
{{- include "millrace.flatten" (dict "from" (include "millrace.chartSettings" . | fromYaml) "into" $all "prefix" "") }}
{{- include "millrace.flatten" (dict "from" .Values.config "into" $given "prefix" "") }}
{{- range $key, $value := $given }}
  {{- if has $key (list "listeners" "rest.port" "connectors.path") }}
    {{- fail (printf "Remove %s from config: the chart sets it" $key) }}
  {{- else if has $key (list "plugin.path" "config.providers") }}
    {{- $value = printf "%s,%s" (get $all $key) $value }}
  {{- end }}
  {{- $_ := set $all $key $value }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{- define "millrace.properties" -}}
{{- range $key, $value := include "millrace.settings" . | fromJson }}
{{- if kindIs "string" $value }}
{{- regexReplaceAll `[\\:= ]` $key `\${0}` }}={{ $value | replace `\` `\\` | replace "\n" `\n` | replace "\r" `\r` }}
{{ end }}
{{- end }}
{{- end }}

{{/*
The worker's secrets go in variables and not through the provider, which every connector may use. A name that starts
in lower case keeps its case.
*/}}
{{- define "millrace.secretEnv" -}}
{{- range $key, $value := include "millrace.settings" . | fromJson }}
{{- if kindIs "map" $value }}
- name: CONNECT_{{ $key | replace "_" "__" | replace "-" "___" | replace "." "_" }}
  valueFrom: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* As JSON: each declared connector's file, and the names of the Secrets that connectors may read. */}}
{{- define "millrace.connectors" -}}
{{- $files := dict }}
{{- $secrets := .Values.connectorSecrets | default list }}
{{- range $name, $connector := .Values.connectors }}
{{- if $connector }}
  {{- $config := dict }}
  {{- include "millrace.flatten" (dict "from" $connector.config "into" $config "prefix" "") }}
  {{- range $key, $value := $config }}
    {{- if kindIs "map" $value }}
      {{- $ref := $value.secretKeyRef }}
      {{- $secrets = append $secrets $ref.name }}
      {{- $_ := set $config $key (printf "${secret:/etc/millrace/secrets/%s:%s}" $ref.name $ref.key) }}
    {{- end }}
  {{- end }}
  {{- /* A connector's name may hold what a ConfigMap's key may not. */}}
  {{- $file := regexMatch `^\w[\w.-]{0,200}$` $name | ternary $name (sha256sum $name) }}
  {{- $_ := set $files (print $file ".json") (merge (dict "name" $name "config" $config) (pick $connector "state")) }}
{{- end }}
{{- end }}
{{- dict "files" $files "secrets" ($secrets | uniq | sortAlpha) | toJson }}
{{- end }}
