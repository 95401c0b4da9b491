import { type Finding, findingsOf, survey, surveyFiles } from '../cluster/survey.ts'
import { scrubber } from '../config/secrets.ts'
import { readSetup } from '../setup.ts'

/** Prints whether a worker could start and what would not run. Gives 1 if something is wrong. */
export async function check(file: string | undefined, signal: AbortSignal): Promise<number> {
  const { planner, connection, problems, secrets } = await readSetup(file)
  const scrub = scrubber(secrets)
  const { settings } = planner.worker
  const folder = settings['connectors.path']
  const sources: (Iterable<Finding> | AsyncIterable<Finding>)[] = [
    findingsOf(problems),
    connection.brokers?.length > 0 && settings['group.id'] ? survey(planner, connection) : [],
    folder ? surveyFiles(planner, folder) : [],
  ]
  let errors = 0
  for (const source of sources) {
    for await (const { level, text } of source) {
      if (signal.aborted) return 1
      if (level === 'error') errors++
      console.log(`${level.padEnd(8)}${scrub(text)}`)
    }
  }
  console.log(errors === 0 ? 'Ready to start.' : `${errors} to fix.`)
  return errors === 0 ? 0 : 1
}
