import { type Logger as Pino, destination, pino, stdTimeFunctions } from 'pino'
import type { Logger } from '../api/index.ts'
import type { Scrub } from './secrets.ts'

export const LOG_LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL', 'OFF'] as const
export type LogLevel = (typeof LOG_LEVELS)[number]

export interface LoggerState {
  readonly level: LogLevel
  /** When it was last set through the REST API. */
  readonly modified: number | null
}

const ROOT = 'root'
const NAMES = ['worker', 'rest', 'cluster', 'kafka', 'task'].map((name) => `millrace.${name}`)
const MOST_LOGGERS = 1000

/** JSON lines on standard output, or readable lines on a terminal. */
export async function openLogOutput(): Promise<Pino> {
  const stream = process.stdout.isTTY
    ? (await import('pino-pretty')).default({
        sync: true,
        ignore: 'logger',
        singleLine: true,
        translateTime: 'SYS:HH:MM:ss',
      })
    : destination({ sync: true })
  const formatters = { level: (level: string) => ({ level }) }
  return pino({ level: 'trace', base: null, timestamp: stdTimeFunctions.isoTime, formatters }, stream)
}

/** Named loggers whose levels can change while the worker runs. A level set on `a` applies to `a.b` too. */
export class Logging {
  private readonly states = new Map<string, LoggerState>()

  constructor(
    private readonly output: Pino,
    level: LogLevel,
    private readonly scrub: Scrub,
  ) {
    for (const name of [ROOT, ...NAMES]) this.states.set(name, { level, modified: null })
  }

  logger(part: 'worker' | 'rest' | 'cluster' | 'kafka' | 'task', fields: object = {}, scrub?: Scrub): Logger {
    const logger = `millrace.${part}`
    const at = (method: keyof Logger) => (message: string) => {
      if (LOG_LEVELS.indexOf(method.toUpperCase() as LogLevel) < LOG_LEVELS.indexOf(this.states.get(logger)!.level))
        return
      this.output[method]({ logger, ...fields }, this.scrub(scrub?.(message) ?? message))
    }
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
  }

  levels(): ReadonlyMap<string, LoggerState> {
    return this.states
  }

  /** Gives the names whose level was set. */
  setLevel(namespace: string, level: LogLevel): string[] {
    const all = namespace.toLowerCase() === ROOT
    const names = [...this.states.keys()].filter(
      (name) => all || name === namespace || name.startsWith(`${namespace}.`),
    )
    if (!all && !this.states.has(namespace) && this.states.size < MOST_LOGGERS) names.push(namespace)
    for (const name of names) {
      if (this.states.get(name)?.level !== level) this.states.set(name, { level, modified: Date.now() })
    }
    return names.sort()
  }
}
