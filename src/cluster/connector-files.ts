import { createHash } from 'node:crypto'
import { readdir, stat } from 'node:fs/promises'
import { join, parse } from 'node:path'
import { ConfigError, type Value, errorMessage, isObject, parseJson } from '../api/index.ts'
import { readConfigText } from '../config/files.ts'
import { configFromJson } from '../config/from-json.ts'
import { readProperties } from '../config/properties.ts'
import type { Config } from '../config/settings.ts'
import { type TargetState, initialTarget } from './config-records.ts'

interface Declaration {
  readonly name: string
  readonly config: Config
  readonly target?: TargetState
}

export interface ConnectorFiles {
  readonly declarations: readonly Declaration[]
  /** Files that cannot be used, and why. */
  readonly problems: readonly string[]
  /** The same for the same meaning, however the files were saved. */
  readonly digest: string
}

async function pathsIn(folder: string): Promise<string[]> {
  // Dot files are editors' and Kubernetes' own.
  const names = (await readdir(folder)).filter((name) => /^[^.].*\.(?:json|ya?ml|properties)$/i.test(name))
  return names.sort().map((name) => join(folder, name))
}

/** Changes whenever a file may have, and is far cheaper than reading them. */
export async function folderStamp(folder: string): Promise<string> {
  const stamp = async (path: string): Promise<string> => {
    const { ino, size, ctimeMs } = await stat(path)
    return [path, ino, size, ctimeMs].join()
  }
  return (await Promise.all((await pathsIn(folder)).map((path) => stamp(path).catch(errorMessage)))).join()
}

export async function readConnectorFiles(folder: string): Promise<ConnectorFiles> {
  const found = new Map<string, Declaration & { path: string }>()
  const problems: string[] = []
  for (const path of await pathsIn(folder)) {
    try {
      const declaration = await readConnectorFile(path)
      const twin = found.get(declaration.name)
      if (twin) throw new ConfigError(`${twin.path} declares ${declaration.name} too`)
      found.set(declaration.name, { ...declaration, path })
    } catch (error) {
      problems.push(`${path} is ignored: ${errorMessage(error)}`)
    }
  }
  const declarations = [...found.values()].map(({ name, config, target }) => ({ name, config, target }))
  const digest = createHash('sha256')
    .update(JSON.stringify([declarations, problems.length]))
    .digest('base64')
  return { declarations, problems, digest }
}

export async function readConnectorFile(path: string): Promise<Declaration> {
  return declarationOf(await readDocument(path), parse(path).name)
}

async function readDocument(path: string): Promise<Value> {
  if (/\.properties$/i.test(path)) return readProperties(path)
  const text = await readConfigText(path)
  if (/\.json$/i.test(path)) return parseJson(text)
  const { parseDocument } = await import('yaml')
  // In the failsafe schema every scalar is text, so that 007 and long numbers stay as written.
  const document = parseDocument(text, { schema: 'failsafe', merge: true })
  const [error] = document.errors
  // The rest of the message quotes the file, which may hold a secret.
  if (error) throw new ConfigError(`Not valid YAML: ${error.message.split(':\n')[0]}`)
  return document.toJS() as Value
}

/** Either the body of `POST /connectors`, with `state` for a target state, or that of a PUT. */
function declarationOf(document: Value, fileName: string): Declaration {
  if (!isObject(document)) throw new ConfigError('it must hold one connector, as an object')
  const { config: inner, ...outer } = document
  const wrapped = isObject(inner)
  const config = configFromJson(wrapped ? inner : document)
  const { name = config.name ?? fileName, state, ...unknown } = wrapped ? configFromJson(outer) : ({} as Config)
  const [stray] = Object.keys(unknown)
  if (stray) throw new ConfigError(`beside config it may have only name and state, but it has ${stray}`)
  return { name: name.trim(), config, target: initialTarget(state, 'state') }
}
