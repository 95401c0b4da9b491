// What `helm test` runs: the workers answer, and each declared connector is there and is getting through.
import { setTimeout as sleep } from 'node:timers/promises'

// A changed ConfigMap can take a minute to reach the pods.
const { WORKERS, DECLARED, REST_USER, REST_PASSWORD, PATIENCE_MS = 120_000 } = process.env
const credentials = Buffer.from(`${REST_USER}:${REST_PASSWORD?.trim()}`).toString('base64')
const headers = REST_USER ? { authorization: `Basic ${credentials}` } : {}

async function get(path) {
  const response = await fetch(WORKERS + path, { headers, signal: AbortSignal.timeout(10_000) })
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`)
  return response.json()
}

function problemsOf(name, wanted, status) {
  if (!status) return [`${name} does not exist. The workers' logs say why`]
  const { state } = status.connector
  if (wanted && wanted.toUpperCase() !== state) return [`${name} is ${state}`]
  return status.tasks
    .filter((task) => task.state !== state || task.trace)
    .map((task) => `Task ${task.id} of ${name} is ${task.state}. ${task.trace ?? ''}`)
}

async function check() {
  await get('/health')
  const found = await get('/connectors?expand=status')
  return Object.entries(JSON.parse(DECLARED)).flatMap(([name, state]) => problemsOf(name, state, found[name]?.status))
}

let problems
do {
  if (problems) await sleep(1000)
  problems = await check().catch((error) => [`${WORKERS}: ${(error.cause ?? error).message}`])
} while (problems.length > 0 && performance.now() < Number(PATIENCE_MS))
console.log(problems.join('\n') || 'The workers are healthy, and so are the declared connectors.')
process.exitCode = problems.length > 0 ? 1 : 0
