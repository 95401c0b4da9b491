import { readFile, readdir, stat } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { errorMessage } from '../api/index.ts'

/** The absolute path of a module to import or of a jar, or why a path cannot be read. */
interface Found {
  readonly module?: string
  readonly jar?: string
  readonly failure?: string
}

interface Manifest {
  main?: string
  exports?: Target
}
type Target = string | null | Target[] | { [condition: string]: Target }

const MODULE = /\.[cm]?js$/

/**
 * Finds the plugins at one entry of `plugin.path`: a module, a package, or a folder of those. In a folder where
 * `npm install` was run, the plugins are the packages that were installed, not their own dependencies.
 */
export function discover(path: string, depth = 0): Promise<Found[]> {
  return look(path, depth).catch((error: unknown) => [
    { failure: `Cannot read ${path} in plugin.path: ${errorMessage(error)}` },
  ])
}

async function look(path: string, depth: number): Promise<Found[]> {
  if (!(await stat(path)).isDirectory()) {
    return MODULE.test(path) ? [{ module: path }] : path.endsWith('.jar') ? [{ jar: path }] : []
  }
  const names = (await readdir(path)).filter((name) => !name.startsWith('.') && name !== 'node_modules').sort()
  const manifest = names.includes('package.json') ? await readManifest(path) : {}
  const entry = entryOf(manifest.exports) ?? manifest.main ?? names.find((name) => /^index\.[cm]?js$/.test(name))
  if (entry && (depth > 0 || names.includes(entry.replace(/^\.\//, '').split('/')[0]!))) {
    // As npm allows, main may name a folder or leave out the extension.
    return [
      { module: MODULE.test(entry) ? join(path, entry) : createRequire(import.meta.url).resolve(join(path, entry)) },
    ]
  }
  const installed = Object.keys(manifest.dependencies ?? {}).filter((name) => name !== 'millrace')
  const children = depth > 2 ? [] : [...names, ...installed.map((name) => join('node_modules', name))]
  return (await Promise.all(children.map((name) => discover(join(path, name), depth + 1)))).flat()
}

async function readManifest(folder: string): Promise<Manifest & { dependencies?: object }> {
  return JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Manifest
}

function entryOf(target: Target | undefined): string | undefined {
  if (typeof target === 'string' || !target) return target ?? undefined
  if (Array.isArray(target)) return entryOf(target[0])
  return entryOf(target['.'] ?? target.node ?? target.import ?? target.default ?? target.require)
}
