import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { cacheDir } from '../../../src/dev/maven.ts'
import { run } from '../../support/programs.ts'

/** The `bin` folder of a virtual environment that holds one pinned package. pip runs only the first time. */
export async function pythonBin(requirement: string): Promise<string> {
  const link = join(cacheDir(), 'python', requirement.replace('==', '-'))
  if (!existsSync(link)) {
    await mkdir(join(link, '..'), { recursive: true })
    const venv = await mkdtemp(`${link}.`)
    await run(['python3', '-m', 'venv', venv])
    await run([join(venv, 'bin', 'pip'), 'install', '--quiet', requirement])
    // Last, so that an install that was cut short is never used.
    await symlink(venv, link)
  }
  return join(link, 'bin')
}
