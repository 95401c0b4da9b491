import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { type Side, java, millrace } from './sides.ts'
import type { BenchOptions } from './workload.ts'
import { SECTIONS } from './workloads/index.ts'

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url))

function idsOf(wanted: string): string[] {
  return SECTIONS.filter(({ set }) => set === wanted).flatMap(({ workloads }) => workloads.map(({ id }) => id))
}

export const USAGE = `Usage: npm run bench -- [options]

  --only <names>        Sets or workloads, separated by commas (main)
  --sides <names>       Some of millrace, java and java-256 (all three)
  --upstream <folder>   Java's plugin.path, with the Gorse and Zeebe connectors. Without it, Java skips their rows
  --repeats <count>     Measured passes after the warm-up (3)
  --size <share>        Scales record counts and waits: 0.1 is quick and rough (1)
  --kafka <host:port>   A broker to use in place of a new one. It keeps the workers' internal topics
  --command <words>     What runs Millrace, such as "node --cpu-prof dist/cli.js"

The set main: ${idsOf('main').join(', ')}
The set wide: ${idsOf('wide').join(', ')}`

export interface Options extends Omit<BenchOptions, 'kafka'> {
  readonly kafka?: string
  readonly only: ReadonlySet<string>
  readonly sides: readonly Side[]
  readonly hasUpstream: boolean
}

/** Undefined for `--help`. */
export function readOptions(): Options | undefined {
  const { values } = parseArgs({
    options: {
      only: { type: 'string', default: 'main' },
      sides: { type: 'string', default: 'millrace,java,java-256' },
      upstream: { type: 'string' },
      repeats: { type: 'string', default: '3' },
      size: { type: 'string', default: '1' },
      kafka: { type: 'string' },
      command: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  })
  if (values.help) return undefined
  const command = values.command?.trim().split(/ +/) ?? [process.execPath, CLI]
  const upstream = values.upstream && resolve(values.upstream)
  const sides = {
    millrace: millrace(command),
    java: java('Java', '2G', upstream),
    'java-256': java('Java, 256 MB', '256M', upstream),
  }
  const chosen = namesIn(values.sides, Object.keys(sides))
  const only = namesIn(values.only, ['main', 'wide', ...idsOf('main'), ...idsOf('wide')])
  return {
    only: new Set(only.flatMap((name) => [name, ...idsOf(name)])),
    sides: Object.entries(sides).flatMap(([name, side]) => (chosen.includes(name) ? [side] : [])),
    hasUpstream: upstream !== undefined,
    repeats: positive(values.repeats),
    size: positive(values.size),
    kafka: values.kafka,
    command,
  }
}

function namesIn(list: string, known: readonly string[]): string[] {
  const names = list.split(',').map((name) => name.trim().toLowerCase())
  const unknown = names.find((name) => !known.includes(name))
  if (unknown !== undefined) throw new Error(`"${unknown}" is none of ${known.join(', ')}`)
  return names
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new Error(`"${text}" is not a positive number`)
  return Number(text)
}
