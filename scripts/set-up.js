// Makes a clone ready to run: installs the dependencies if they are missing or stale, then builds.
import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
const stale = modified('node_modules/.package-lock.json') < modified('package-lock.json') - 60_000

try {
  if (stale) console.error('Installing dependencies')
  // An install builds too, through the postprepare script.
  execSync(stale ? 'npm ci --include=dev' : 'npm run --silent build', { stdio: 'inherit' })
} catch {
  process.exit(1)
}
