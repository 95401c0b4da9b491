import { readFile, stat } from 'node:fs/promises'
import { getSystemErrorMap } from 'node:util'
import { ConfigError, decodeText, errorMessage } from '../api/index.ts'

const MAX_MEGABYTES = 4

/** Reads a file that a setting names. A pipe or a device is refused, since reading it might never end. */
export async function readConfigFile(path: string): Promise<Buffer> {
  try {
    const file = await stat(path)
    if (!file.isFile()) throw new Error('not a regular file')
    if (file.size > MAX_MEGABYTES << 20) throw new Error(`larger than ${MAX_MEGABYTES} MB`)
    return await readFile(path)
  } catch (cause) {
    const reason = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? errorMessage(cause)
    throw new ConfigError(`Cannot read ${path}: ${reason}`, { cause })
  }
}

export async function readConfigText(path: string): Promise<string> {
  const bytes = await readConfigFile(path)
  try {
    return decodeText(bytes)
  } catch {
    throw new ConfigError(`Cannot read ${path}: it is not UTF-8 text. Save it as UTF-8, not as Latin-1 or UTF-16`)
  }
}
