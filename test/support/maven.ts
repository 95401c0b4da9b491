import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { findJava, resolveClassPath } from '../../src/dev/maven.ts'

export { KAFKA_VERSION } from '../../src/dev/broker.ts'
export { findJava, resolveClassPath }

export interface JavaDriver {
  /** The path of a single `.java` file. */
  source: string
  coordinates: readonly string[]
  exclusions?: readonly string[]
  args?: readonly string[]
}

/** Runs a Java program that reads one JSON value a line on stdin, and writes one a line (and nothing else) on stdout. */
export async function runJava<T = unknown>(driver: JavaDriver, inputs: readonly unknown[] = []): Promise<T[]> {
  const classPath = await resolveClassPath(driver.coordinates, { exclusions: driver.exclusions })
  const jvm = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Dfile.encoding=UTF-8', '-Dstdout.encoding=UTF-8']
  const args = [...jvm, '-cp', classPath, driver.source, ...(driver.args ?? [])]
  const running = promisify(execFile)(await findJava(), args, { maxBuffer: 1 << 28, timeout: 180_000 })
  // A driver that dies early breaks the pipe; its exit code and stderr say why.
  running.child.stdin!.on('error', () => {}).end(inputs.map((input) => `${JSON.stringify(input)}\n`).join(''))
  const lines = (await running).stdout.split('\n').filter(Boolean)
  return lines.map((line) => JSON.parse(line) as T)
}
