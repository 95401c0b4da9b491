import {
  type Closeable,
  type ConverterContext,
  type EventFactory,
  type EventReader,
  type EventWriter,
  errorMessage,
} from '../../api/index.ts'
import { Pool } from './pool.ts'
import { type EventSettings, KIE_PACKAGE, byTopic } from './settings.ts'

const readers = new Pool<EventReader>()
const writers = new Pool<EventWriter>()

/** Follows the settings. Readers are shared per class and connector, and writers per class, across all tasks. */
export async function openDefaultFactory(settings: EventSettings, context: ConverterContext): Promise<EventFactory> {
  const releases: (() => unknown)[] = []

  async function close(): Promise<void> {
    for (const release of releases.splice(0)) {
      try {
        await release()
      } catch (error) {
        context.log.warn(`An event format did not close: ${errorMessage(error)}`)
      }
    }
  }

  async function hold<T extends Closeable>(pool: Pool<T>, key: string, open: () => Promise<T>): Promise<T> {
    // An instance knows from its opening whether it may write, so a preview never shares one with a task.
    const lease = await pool.lease(context.dryRun ? `${key}\0\0dry` : key, open)
    releases.push(() => lease.release())
    return lease.instance
  }

  const reader = (name: string): Promise<EventReader> =>
    hold(readers, `${context.fullName('event-reader', name)}\0${context.connector}`, () => context.openReader(name))
  const writer = (name: string): Promise<EventWriter> =>
    hold(writers, context.fullName('event-writer', name), () => context.openWriter(name))

  try {
    const fallbackName = settings['fallback.factory']
    const fallback = fallbackName === undefined ? undefined : await context.openFactory(fallbackName)
    releases.push(() => fallback?.close?.())
    const unlessFallback = (name: string): string | undefined => (fallback ? undefined : `${KIE_PACKAGE}.${name}`)
    const readerFor = await openAll(
      settings['topics.<topic>.reader'],
      settings.reader ?? unlessFallback('CloudEventReader'),
      reader,
    )
    const writerFor = await openAll(
      settings['topics.<topic>.writer'],
      settings.writer ?? unlessFallback('CloudEventWriter'),
      writer,
    )
    return {
      getEventReader: (topic) => readerFor(topic) ?? fallback!.getEventReader(topic),
      getEventWriter: (topic) => writerFor(topic) ?? fallback!.getEventWriter(topic),
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}

/** Opens every class at once, so that a broken one stops the task at its start and records never wait. */
async function openAll<T>(
  perTopic: EventSettings['topics.<topic>.reader'],
  global: string | undefined,
  open: (name: string) => Promise<T>,
): Promise<(topic: string) => T | undefined> {
  const opened = []
  for (const match of perTopic) opened.push({ ...match, value: await open(match.value) })
  return byTopic(opened, global === undefined ? undefined : await open(global))
}
