import Module, { type ResolveHook, register } from 'node:module'
import { fileURLToPath } from 'node:url'

const API = new URL('../api/index.js', import.meta.url).href

export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier === 'millrace' ? API : specifier, context)

/** Gives a plugin that imports or requires `millrace` this worker's API, so that a bare folder needs no install. */
export function lendApi(): void {
  register(import.meta.url)
  // Node 20 has no public hook for require.
  const loader = Module as unknown as { _resolveFilename(this: void, request: string, ...rest: unknown[]): string }
  const original = loader._resolveFilename
  loader._resolveFilename = (request, ...rest) =>
    request === 'millrace' ? fileURLToPath(API) : original(request, ...rest)
}
