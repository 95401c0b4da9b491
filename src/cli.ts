#!/usr/bin/env node
import { parseArgs } from 'node:util'
import { errorKind, errorMessage } from './api/errors.ts'
import { VERSION } from './version.ts'

const USAGE = `Usage: millrace <command> [worker.properties]

Commands:
  start   Run a worker against your Kafka. Only bootstrap.servers must be set,
          in the file or as CONNECT_BOOTSTRAP_SERVERS.
  dev     Run a local Kafka and a worker on it. Needs Java 17 and Maven.
            --data-dir <folder>   where Kafka keeps its data (.millrace/kafka)
            --kafka-port <port>   where it listens on loopback (9092)
  check   Report whether a worker could start and what would not run. Changes nothing.

       millrace preview <connector file>

  Show what a config makes of some records, and exit 1 if one is refused. Writes nothing.
    --samples <file>   values: one on each line, or a .json file with one or an array
    --records <file>   the same, but objects with topic, key, value and headers
    --last <n>         the newest records of its topics; only this needs Kafka
    --worker <file>    the worker's properties, for its converters and plugins
    --json             print the result as POST /preview answers

Options:
  -h, --help      Show this
  -v, --version   Show the version`

const OPTIONS = {
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
  'data-dir': { type: 'string' },
  'kafka-port': { type: 'string' },
  samples: { type: 'string' },
  records: { type: 'string' },
  last: { type: 'string' },
  worker: { type: 'string' },
  json: { type: 'boolean' },
} as const

async function main(signal: AbortSignal): Promise<number> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true })
  const [command, file, extra] = positionals
  if (values.help || values.version) {
    console.log(values.help ? USAGE : VERSION)
    return 0
  }
  switch (extra === undefined && command) {
    case 'start':
      return (await import('./commands/start.ts')).start(file, signal)
    case 'dev':
      return (await import('./commands/dev.ts')).dev(file, signal, {
        dataDir: values['data-dir'],
        kafkaPort: values['kafka-port'],
      })
    case 'check':
      return (await import('./commands/check.ts')).check(file, signal)
    case 'preview':
      return (await import('./commands/preview.ts')).preview(file, values)
    default:
      console.error(USAGE)
      return 2
  }
}

const stopping = new AbortController()
// A second signal changes nothing: npm passes on the one that the terminal has sent already.
for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort())

const code = await main(stopping.signal).catch((error: unknown) => {
  if (stopping.signal.aborted) return 0
  // Errors with a kind or a code say all that the user needs.
  console.error(errorKind(error) || (error as NodeJS.ErrnoException).code ? `millrace: ${errorMessage(error)}` : error)
  return 1
})
// Output to a pipe may still be on its way.
await new Promise((resolve) => process.stdout.write('', resolve))
// A plugin may have left a timer or a socket behind.
process.exit(code)
