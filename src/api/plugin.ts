import type { Problem, Settings, SettingsDeclaration } from './settings.ts'

export type Awaitable<T> = T | Promise<T>

export interface Logger {
  debug(this: void, message: string): void
  info(this: void, message: string): void
  warn(this: void, message: string): void
  error(this: void, message: string): void
}

/** What every plugin declares. Keep its module light, and import heavy libraries inside `open`. */
export interface Definition<D extends SettingsDeclaration, Context, Instance> {
  /** The class name that configs use. Its last part works alone too. */
  readonly name: string
  readonly aliases?: readonly string[]
  readonly version?: string
  readonly doc?: string
  readonly settings?: D
  /** Rules that span settings. Runs once each setting is valid alone, and must not use the network. */
  check?(settings: Settings<D>, context: CheckContext): Awaitable<Problem[]>
  open(settings: Settings<D>, context: Context): Awaitable<Instance>
}

export interface CheckContext {
  /** A sink's `topics`; empty under `topics.regex`, with transforms, and for a source. */
  readonly topics: readonly string[]
  /** Says why a name is not a plugin of that kind, or gives undefined if it is one. */
  missingPlugin(kind: 'event-reader' | 'event-writer' | 'event-factory', name: string): string | undefined
}

export interface PluginContext {
  /** The connector's name. */
  readonly connector: string
  readonly log: Logger
  /** Set for a preview or a test of the connection, in which nothing may be written or created anywhere. */
  readonly dryRun?: boolean
}

export interface TaskContext extends PluginContext {
  /** Every task gets the same config; these two let tasks share out the work. */
  readonly taskIndex: number
  readonly taskCount: number
  /** A counter for this task, scraped as `millrace_<name>_total`. Returns the function that adds to it. */
  counter(name: string, help: string): (amount?: number) => void
}

export interface Closeable {
  close?(): Awaitable<void>
}

export interface Connected extends Closeable {
  /** Reaches the other side with the credentials, changing nothing. Rejects with what is wrong. */
  test?(signal: AbortSignal): Promise<void>
}
