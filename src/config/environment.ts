import type { Config } from './settings.ts'

const PREFIX = 'CONNECT_'
const SEPARATORS = ['.', '_', '-']
const MIXED_CASE_WORDS = ['eventReaderClass', 'eventWriterClass', 'eventProcessorFactoryClass']

/** What Kubernetes adds to every pod's environment for a Service whose name starts with "connect". */
const SERVICE_LINK_NAME = /_SERVICE_(?:HOST|PORT(?:_\w+)?)$|_PORT_\d+_(?:TCP|UDP|SCTP)(?:_[A-Z]+)?$/
const SERVICE_LINK_VALUE = /^(?:tcp|udp|sctp):\/\//

/** The usual images read these in their start scripts, and do not pass them to the worker. */
const IMAGE_ONLY = /^CONNECT_(?:LOG4J|CUB|JMX)_|_OPTS$/
const ROOT_LOG_LEVEL = 'CONNECT_LOG4J_ROOT_LOGLEVEL'

/** Worker settings from `CONNECT_*` variables: `_` stands for a dot, `__` for an underscore and `___` for a hyphen. */
export function configFromEnvironment(env: NodeJS.ProcessEnv): { config: Config; warnings: string[] } {
  const config = new Map<string, string>()
  const serviceLinks: string[] = []
  const imageOnly: string[] = []
  for (const name of Object.keys(env).sort()) {
    const value = env[name]?.trim()
    if (!name.startsWith(PREFIX) || value === undefined) continue
    if (isServiceLink(name, value)) serviceLinks.push(name)
    // Sorted, CONNECT_LOG_LEVEL comes after this one and wins.
    else if (name === ROOT_LOG_LEVEL) config.set('log.level', value)
    else if (IMAGE_ONLY.test(name)) imageOnly.push(name)
    else config.set(keyFor(name.slice(PREFIX.length)), value)
  }
  const warnings = [
    ...ignoring(serviceLinks, 'Kubernetes sets such variables for a Service. Set enableServiceLinks: false on the pod'),
    ...ignoring(imageOnly, 'only Java images use such variables'),
  ]
  return { config: Object.fromEntries(config), warnings }
}

function isServiceLink(name: string, value: string): boolean {
  return SERVICE_LINK_NAME.test(name) || (name.endsWith('_PORT') && SERVICE_LINK_VALUE.test(value))
}

/** A name that starts in lower case keeps its case, for keys that hold the name of a topic or a user. */
function keyFor(name: string): string {
  const key = name.replace(/_{1,3}/g, (underscores) => SEPARATORS[underscores.length - 1]!)
  if (/^[a-z]/.test(key)) return key
  const words = key.toLowerCase().split('.')
  return words.map((word) => MIXED_CASE_WORDS.find((known) => known.toLowerCase() === word) ?? word).join('.')
}

function ignoring(names: readonly string[], reason: string): string[] {
  return names.length > 0 ? [`Ignoring ${names.join(', ')}: ${reason}`] : []
}
