import { setFlagsFromString } from 'node:v8'
import { errorKind, errorMessage } from '../api/index.ts'
import { Logging, openLogOutput } from '../config/logging.ts'
import { scrubber } from '../config/secrets.ts'
import { type Config, errorsOf } from '../config/settings.ts'
import { readSetup } from '../setup.ts'
import { runWorker } from '../worker.ts'

/** Runs a worker until the signal aborts. Gives the exit code. */
export async function start(file: string | undefined, signal: AbortSignal, defaults?: Config): Promise<number> {
  const setup = await readSetup(file, defaults)
  const level = setup.planner.worker.settings['log.level'] ?? 'INFO'
  const logging = new Logging(await openLogOutput(), level, scrubber(setup.secrets))
  const log = logging.logger('worker')
  for (const { message, warning } of setup.problems) log[warning ? 'warn' : 'error'](message)
  if (errorsOf(setup.problems).length > 0) return 1
  // Left alone, V8 lets garbage reach three times the live heap. Set late, as a changed flag voids Node's code cache.
  setFlagsFromString('--heap-growing-percent=50')
  try {
    await runWorker(setup, logging, signal)
    return 0
  } catch (error) {
    log.error(errorKind(error) ? errorMessage(error) : ((error as Error).stack ?? errorMessage(error)))
    return 1
  }
}
