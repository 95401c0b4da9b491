import { Properties } from 'properties-file/parser'
import { ConfigError } from '../api/index.ts'
import { readConfigText } from './files.ts'
import type { Config } from './settings.ts'

const COMMENT = /^\s*[#!]/
const BAD_ESCAPE = /(?<!\\)(?:\\\\)*\\u(?![\da-fA-F]{4})/
const OPEN_BACKSLASH = /(?<!\\)(?:\\\\)*\\$/

/** Reads a Java properties file, as UTF-8 and without the spaces at the ends of its lines. */
export async function readProperties(path: string): Promise<Config> {
  const lines = (await readConfigText(path)).split(/\r\n?|\n/)
  // Found here because the parser's own message has no line, and quotes text that may be a password.
  const faulty = lines.findIndex((line) => !COMMENT.test(line) && BAD_ESCAPE.test(line))
  if (faulty >= 0) {
    throw new ConfigError(
      `Cannot read ${path}: a malformed \\u escape at line ${faulty + 1}. Write a backslash as \\\\`,
    )
  }
  const text = lines.map((line, index) => trimLine(line, lines[index + 1] ?? '')).join('\n')
  const properties = new Properties(text).nodes.filter((node) => node.type === 'property')
  return Object.fromEntries(properties.map(({ key, value }) => [key, value]))
}

/** A backslash before trailing spaces escapes one, as in Java, unless the layout shows that it continues the line. */
function trimLine(line: string, next: string): string {
  const trimmed = line.trimEnd()
  const continues = /[\s,]\\$/.test(trimmed) || /^[ \t]/.test(next)
  return OPEN_BACKSLASH.test(trimmed) && !continues ? line.slice(0, trimmed.length + 1) : trimmed
}
