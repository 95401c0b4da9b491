import { readFile, readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'

export interface Found {
  /** Absolute paths of the modules to import. */
  readonly modules: string[]
  readonly jars: string[]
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
export async function discover(path: string, depth = 0): Promise<Found> {
  if (!(await stat(path)).isDirectory()) {
    return { modules: MODULE.test(path) ? [path] : [], jars: path.endsWith('.jar') ? [path] : [] }
  }
  const names = (await readdir(path)).filter((name) => !name.startsWith('.') && name !== 'node_modules').sort()
  const manifest = names.includes('package.json') ? await readManifest(path) : {}
  const entry = entryOf(manifest.exports) ?? manifest.main ?? names.find((name) => /^index\.[cm]?js$/.test(name))
  if (entry && (depth > 0 || names.includes(entry.replace(/^\.\//, '').split('/')[0]!))) {
    return { modules: [join(path, entry)], jars: [] }
  }
  const installed = Object.keys(manifest.dependencies ?? {}).filter((name) => name !== 'millrace')
  const children = depth > 2 ? [] : [...names, ...installed.map((name) => join('node_modules', name))]
  const found = await Promise.all(children.map((name) => discover(join(path, name), depth + 1)))
  return { modules: found.flatMap(({ modules }) => modules), jars: found.flatMap(({ jars }) => jars) }
}

async function readManifest(folder: string): Promise<Manifest & { dependencies?: object }> {
  return JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Manifest
}

function entryOf(target: Target | undefined): string | undefined {
  if (typeof target === 'string' || !target) return target ?? undefined
  if (Array.isArray(target)) return entryOf(target[0])
  return entryOf(target['.'] ?? target.node ?? target.import ?? target.default ?? target.require)
}
