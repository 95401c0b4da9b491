import { exec } from 'node:child_process'
import { spawnTethered } from '../../src/dev/tether.ts'
import { onCleanUp } from '../support/cleanup.ts'
import { eventually } from '../support/wait.ts'
import { promisify } from 'node:util'

test('the demo moves records all three ways, names its stand-ins, and its curl commands work', async () => {
  const demo = spawnTethered([process.execPath, '--import', 'tsx', 'examples/shop/demo.ts'], { output: 'pipe' })
  onCleanUp(demo.kill)
  let output = ''
  for (const stream of [demo.child.stdout!, demo.child.stderr!]) stream.on('data', (text) => (output += text))
  await eventually(() => expect(output).toContain('Ctrl-C'), 120_000)
  expect(output).toMatch(/are stand-ins.*Gorse +items.*Gorse +feedback.*Zeebe -> Kafka +shipments {"order":"order-0"/s)
  expect(output).toContain('PaymentReceived for order-2')

  const commands = [...output.matchAll(/^ {2}(curl .*)$/gm)].map(([, command]) => command)
  expect(commands.length).toBeGreaterThan(4)
  for (const command of commands) await promisify(exec)(`${command} --fail --silent --noproxy '*'`)
  expect(await demo.stop(30_000)).toBe(0)
}, 200_000)
