import { mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const pending: (() => unknown)[] = []

/** Runs when the test file ends, last in first out. Scripts outside jest call `cleanUp` themselves. */
export function onCleanUp(action: () => unknown): void {
  pending.push(action)
}

export async function cleanUp(): Promise<void> {
  while (pending.length > 0) await pending.pop()!()
}

/** A directory that is removed when the test file ends. */
export function tempDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'millrace-'))
  onCleanUp(() => rm(dir, { recursive: true, force: true }))
  return dir
}

if (typeof afterAll === 'function') afterAll(cleanUp)
