import type { Setting, SettingsDeclaration } from '../src/api/index.ts'
import * as clients from '../src/config/clients/settings.ts'
import { workerSettings } from '../src/config/worker-settings.ts'
import { builtIns } from '../src/plugins/built-ins.ts'
import {
  commonSettings,
  sinkSettings,
  sourceSettings,
  topicGroupSettings,
} from '../src/runtime/plan/connector-settings.ts'

const DECLARATIONS = new Map<string, SettingsDeclaration>([
  ['worker', workerSettings],
  ['connector', commonSettings],
  ['sink', sinkSettings],
  ['source', sourceSettings],
  ['topic-group', topicGroupSettings],
  ['kafka-connection', clients.connectionSettings],
  ['kafka-producer', clients.producerSettings],
  ['kafka-consumer', clients.consumerSettings],
  ['kafka-tls', clients.tlsSettings],
  ['kafka-sasl', clients.saslSettings],
  ['kafka-policy', clients.policySettings],
  ...builtIns.map((plugin): [string, SettingsDeclaration] => [
    plugin.name,
    ('settings' in plugin && plugin.settings) || {},
  ]),
])

const code = (text: string | number | boolean): string => `\`${text}\``

function row(key: string, { doc, aliases, choices, required, default: fallback = '' }: Setting): string {
  const meaning = [
    doc,
    choices && `One of ${choices.map(code).join(', ')}.`,
    aliases && `Also ${aliases.map(code).join(', ')}.`,
  ]
  const cells = [
    code(key),
    required ? 'required' : fallback === '' ? '' : code(fallback),
    meaning.filter(Boolean).join(' '),
  ]
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`
}

/** Fills in what stands between `<!-- settings: name -->` and `<!-- /settings -->`. */
export function withSettingsTables(page: string): string {
  return page.replace(
    /(<!-- settings: (\S+) -->\n).*?(<!-- \/settings -->)/gs,
    (_, open: string, name: string, close: string) => {
      const declaration = DECLARATIONS.get(name)
      if (!declaration) throw new Error(`No settings are declared under the name ${name}`)
      const rows = Object.entries(declaration).map(([key, setting]) => row(key, setting))
      return `${open}| Setting | Default | Meaning |\n|-|-|-|\n${rows.join('')}${close}`
    },
  )
}
