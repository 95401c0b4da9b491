import { fileURLToPath } from 'node:url'
import { brokerAddress } from '../support/kafka.ts'
import { run } from '../support/programs.ts'

const cwd = fileURLToPath(new URL('../..', import.meta.url))

/** The benchmark fails unless every record arrives. */
function bench(only: string, sides: string): Promise<string> {
  const options = ['--only', only, '--sides', sides, '--size', '0.02', '--repeats', '1', '--kafka', brokerAddress()]
  return run([process.execPath, '--import', 'tsx', 'bench/main.ts', ...options], { cwd })
}

test('the benchmark gets every record through each connector', async () => {
  const report = await bench('gorse,zeebe-sink,zeebe-source', 'millrace')
  for (const row of ['Gorse sink', 'Zeebe sink', 'Zeebe source']) expect(report).toContain(`| ${row}, `)
}, 120_000)

test('the benchmark runs the same records through Java Connect', async () => {
  expect(await bench('chains', 'millrace,java-256')).toContain('| Millrace | Java, 256 MB | Lead |')
}, 120_000)
