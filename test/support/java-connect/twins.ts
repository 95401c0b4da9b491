import { execFile } from 'node:child_process'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { tempDir } from '../cleanup.ts'
import { findJava } from '../maven.ts'
import { connectClassPath } from './index.ts'

/** The `plugin.path` that gives Millrace the two connectors. Java finds nothing there. */
export const TWINS = fileURLToPath(new URL('twins', import.meta.url))
export const SINK = 'twins.LineSinkConnector'
export const SOURCE = 'twins.CountSourceConnector'

/** Gives the class path entry that gives Java the two connectors. */
export async function compileTwins(): Promise<string> {
  const classes = tempDir()
  const sources = [SINK, SOURCE].map((name) => join(TWINS, '..', `${name.replace('.', '/')}.java`))
  const javac = ['-XX:TieredStopAtLevel=1', 'com.sun.tools.javac.Main', '-proc:none', '-d', classes]
  await promisify(execFile)(await findJava(), [...javac, '-cp', await connectClassPath(), ...sources])
  const services = join(classes, 'META-INF', 'services')
  await mkdir(services, { recursive: true })
  await writeFile(join(services, 'org.apache.kafka.connect.sink.SinkConnector'), SINK)
  await writeFile(join(services, 'org.apache.kafka.connect.source.SourceConnector'), SOURCE)
  return classes
}
