import type { Problem } from '../api/index.ts'
import type { Config } from './settings.ts'

/** Java's worker keys that Millrace has no need of, and whose absence nobody would notice. */
const HARMLESS = new Set([
  'offset.flush.interval.ms',
  'offset.flush.timeout.ms',
  'worker.sync.timeout.ms',
  'worker.unsync.backoff.ms',
  'connect.protocol',
  'plugin.discovery',
  'rest.advertised.listener',
])

/** Java's worker keys that would change results or safety if ignored: the values that are fine, and what to do. */
const REFUSED: Record<string, { allowed?: string[]; reason: string }> = {
  'exactly.once.source.support': {
    allowed: ['disabled'],
    reason: 'sources deliver at least once. Remove the setting if that will do',
  },
  'rest.extension.classes': {
    reason: 'Java extensions do not load. For basic auth, set rest.auth.user.<name>.password instead',
  },
  'admin.listeners': { reason: '/admin is served by the main listeners. Protect it with rest.auth.user.* instead' },
  'response.http.headers.config': { reason: 'set such headers in a proxy in front of the worker' },
  'offset.storage.file.filename': {
    reason: 'standalone offset files are not read, so sources would start over. Remove the setting to accept that',
  },
}

export function isJavaWorkerKey(key: string): boolean {
  return HARMLESS.has(key) || Object.hasOwn(REFUSED, key) || key.startsWith('inter.worker.')
}

export function refusedWorkerKeys(config: Config): Problem[] {
  return Object.entries(REFUSED)
    .filter(([key, { allowed = [] }]) => !['', ...allowed].includes((config[key] ?? '').trim().toLowerCase()))
    .map(([key, { reason }]) => ({ key, message: `${key} is not supported: ${reason}` }))
}
