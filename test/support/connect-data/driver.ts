import { readFile, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { tempDir } from '../cleanup.ts'
import { type JavaDriver, KAFKA_VERSION, runJava } from '../maven.ts'

const IMPORT = /^import .*;\r?\n/gm

/** `connect-json` and the like, at the version under test. */
export function kafkaJars(...artifacts: string[]): string[] {
  return artifacts.map((artifact) => `org.apache.kafka:${artifact}:${KAFKA_VERSION}`)
}

/**
 * Runs a driver that uses the class ConnectData, which needs `connect-json` and `connect-api` among the coordinates.
 * Java 17 runs only one source file, so the two are joined.
 */
export async function runConnectDriver<T>(driver: JavaDriver, inputs: readonly unknown[]): Promise<T[]> {
  const files = [driver.source, new URL('ConnectData.java', import.meta.url)]
  const text = (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('\n')
  const source = join(tempDir(), basename(driver.source))
  await writeFile(source, text.match(IMPORT)!.join('') + text.replace(IMPORT, ''))
  return runJava<T>({ ...driver, source }, inputs)
}
