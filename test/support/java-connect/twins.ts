import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { tempDir } from '../cleanup.ts'
import { findJava } from '../maven.ts'
import { run } from '../programs.ts'
import { connectClassPath } from './index.ts'

/** The `plugin.path` that gives Millrace the two connectors. Java finds nothing there. */
export const TWINS = fileURLToPath(new URL('twins', import.meta.url))
export const SINK = 'twins.LineSinkConnector'
export const SOURCE = 'twins.CountSourceConnector'
export const JAVA_ONLY_SINK = 'twins.UnportedSinkConnector'

/** Gives the class path entry that gives Java its connectors. */
export async function compileTwins(folder = TWINS, sinks = [SINK, JAVA_ONLY_SINK], source = SOURCE): Promise<string> {
  const classes = tempDir()
  const sources = [...sinks, source].map((name) => join(folder, '..', `${name.replace('.', '/')}.java`))
  const javac = ['-XX:TieredStopAtLevel=1', 'com.sun.tools.javac.Main', '-proc:none', '-d', classes]
  await run([await findJava(), ...javac, '-cp', await connectClassPath(), ...sources])
  const services = join(classes, 'META-INF', 'services')
  await mkdir(services, { recursive: true })
  await writeFile(join(services, 'org.apache.kafka.connect.sink.SinkConnector'), sinks.join('\n'))
  await writeFile(join(services, 'org.apache.kafka.connect.source.SourceConnector'), source)
  return classes
}
