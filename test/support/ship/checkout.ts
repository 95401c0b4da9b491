import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { tempDir } from '../cleanup.ts'

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url))

const NOT_IN_A_CLONE = ['.git', '.millrace', 'coverage', 'dist', 'node_modules']

/** A scratch copy of the sources, as a fresh clone has them. */
export function copyCheckout(): string {
  const copy = tempDir()
  for (const name of readdirSync(CHECKOUT).filter((each) => !NOT_IN_A_CLONE.includes(each))) {
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true, verbatimSymlinks: true })
  }
  return copy
}

/** The environment of a user's shell: without what `npm test` and jest have added. */
export function shellEnv(): NodeJS.ProcessEnv {
  const added = /^(?:npm_(?:package|lifecycle|config_(?:loglevel|local_prefix))|NODE_(?:ENV|OPTIONS)$)/
  const kept = Object.entries(process.env).filter(([name]) => !added.test(name))
  const path = process.env.PATH!.split(':').filter((folder) => !folder.includes('node_modules'))
  return { ...Object.fromEntries(kept), PATH: path.join(':'), npm_config_prefer_offline: 'true' }
}
