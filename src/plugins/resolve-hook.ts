import type { ResolveHook } from 'node:module'

/** Gives a plugin that imports `millrace` this worker's API, so that a bare folder needs no install. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier === 'millrace' ? new URL('../api/index.js', import.meta.url).href : specifier, context)
