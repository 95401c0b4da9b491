// Runs a small shop on a real Kafka and a real worker. Gorse and Zeebe are stand-ins.
import { errorMessage, pause } from '../../src/api/index.ts'
import { freePort, isPortFree } from '../../src/dev/ports.ts'
import { cleanUp, onCleanUp, tempDir } from '../../test/support/cleanup.ts'
import { startGorseStandIn } from '../../test/support/gorse/stand-in.ts'
import { TestKafka } from '../../test/support/kafka.ts'
import { spawnCli, writeProperties } from '../../test/support/worker.ts'
import { type ZeebeStandIn, startZeebeStandIn } from '../../test/support/zeebe/stand-in.ts'
import { CONNECTORS, TOPICS, ship, stockShelves, visit } from './shop.ts'

const SHOWN_VISITS = 4
const stopping = new AbortController()
const { signal } = stopping
let showing = true

function show(route: string, text: string): void {
  if (showing) console.log(`  ${route.padEnd(18)}${text}`)
}

async function startMillrace(): Promise<{ url: string; kafka: TestKafka }> {
  const url = `http://127.0.0.1:${(await isPortFree(8083)) ? 8083 : await freePort()}`
  const port = String(await freePort())
  const dev = spawnCli(['dev', writeProperties({ listeners: url }), '--data-dir', tempDir(), '--kafka-port', port])
  onCleanUp(() => dev.stop(20_000))
  for (let shown = 0; !dev.logs().includes('Ready at'); await pause(100)) {
    const lines = dev.logs().split('\n').slice(shown, -1)
    for (const line of lines) console.log(line.startsWith('{') ? (JSON.parse(line) as { msg: string }).msg : line)
    shown += lines.length
    if (dev.child.exitCode !== null || signal.aborted) throw new Error('Millrace did not start')
  }
  return { url, kafka: new TestKafka(`127.0.0.1:${port}`) }
}

async function startStandIns(): Promise<Record<keyof typeof CONNECTORS, Record<string, string>>> {
  const gorse = await startGorseStandIn({
    record: false,
    onWrite: ({ path, body }) => show('Kafka -> Gorse', `${path} ${body}`),
  })
  const zeebe: ZeebeStandIn = await startZeebeStandIn({
    record: false,
    onMessage({ name, correlationKey, variables }) {
      show('Kafka -> Zeebe', `${name} for ${correlationKey}`)
      ship(zeebe, variables)
    },
  })
  onCleanUp(() => zeebe.close())
  console.log(`Gorse at ${gorse.api.url} and Zeebe at ${zeebe.address} are stand-ins, not the real servers.`)
  return { recommendations: gorse.config, payments: zeebe.config, shipments: zeebe.config }
}

async function putConnector(url: string, name: string, config: object): Promise<void> {
  const request = { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify(config) }
  const response = await fetch(`${url}/connectors/${name}/config`, request)
  if (!response.ok) throw new Error(`${name} was refused: ${await response.text()}`)
  console.log(`Created the connector ${name}`)
}

async function showShipments(kafka: TestKafka, count: number): Promise<void> {
  let records = await kafka.readTopic('shipments')
  while (records.length < count && !signal.aborted) records = await pause(200).then(() => kafka.readTopic('shipments'))
  for (const { value } of records) show('Zeebe -> Kafka', `shipments ${String(value)}`)
}

function suggest(url: string, gorse: Record<string, string>): void {
  console.log(`
The shop stays open, quietly. In another terminal, try:

  curl '${url}/connectors?expand=status'
  curl ${url}/connectors/recommendations/offsets
  curl -X PUT ${url}/connectors/payments/pause
  curl -X PUT ${url}/connectors/payments/resume
  curl ${url}/metrics
  curl -H 'X-API-Key: ${gorse['gorse.api.key']}' ${gorse['gorse.endpoint']}/api/feedback

Ctrl-C stops everything.`)
}

async function demo(): Promise<void> {
  const addresses = await startStandIns()
  const { url, kafka } = await startMillrace()
  for (const topic of TOPICS) await kafka.createTopic(topic)
  for (const [name, config] of Object.entries(CONNECTORS)) {
    await putConnector(url, name, { ...config, ...addresses[name as keyof typeof CONNECTORS] })
  }
  console.log()
  await stockShelves(kafka)
  for (let number = 0; !signal.aborted; number++) {
    if (number === SHOWN_VISITS) {
      await showShipments(kafka, SHOWN_VISITS / 2)
      showing = false
      suggest(url, addresses.recommendations)
    }
    await visit(kafka, number)
    await pause(500, signal)
  }
}

for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stopping.abort())
try {
  await demo()
} catch (error) {
  if (!signal.aborted) console.error(errorMessage(error))
  process.exitCode = signal.aborted ? 0 : 1
}
await cleanUp()
process.exit()
