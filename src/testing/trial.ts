import assert from 'node:assert/strict'
import {
  type Awaitable,
  type Closeable,
  type Plugin,
  type SettingsDeclaration,
  type SinkRecord,
  pause,
} from '../api/index.ts'
import { type Config, parseSettings } from '../config/settings.ts'
import { silentLog } from '../config/silent-log.ts'
import { finishesWithin } from '../runtime/waiting.ts'
import { Leaks } from './leaks.ts'

export interface Fixture {
  /** A valid config for the plugin. */
  readonly config: Config
  /** Releases what the fixture holds. */
  close?(): Awaitable<unknown>
}

interface ConnectorFixture extends Fixture {
  /** Makes the other side unavailable, and gives the function that brings it back. */
  outage(): Awaitable<() => Awaitable<unknown>>
}

export interface SinkFixture extends ConnectorFixture {
  /** A good record that differs for each number. */
  record(number: number): Partial<SinkRecord>
  /** How many records the target holds. */
  stored(): Awaitable<number>
}

export interface SourceFixture extends ConnectorFixture {
  /** Gives the source one more thing to send, which differs for each number. */
  offer(number: number): Awaitable<unknown>
}

/** The worker's default `task.shutdown.graceful.timeout.ms`. */
const STOP_MS = 5000
const PATIENCE_MS = 15_000

/** One check's plugin and fixture. */
export class Trial<F extends Fixture = Fixture> {
  readonly leaks = new Leaks()
  readonly declaration: SettingsDeclaration
  private readonly opened = new Set<Closeable>()

  constructor(
    readonly plugin: Plugin,
    readonly fixture: F,
  ) {
    this.declaration = ('settings' in plugin && plugin.settings) || {}
  }

  async conduct(check: () => Promise<void>): Promise<void> {
    try {
      await check()
      for (const instance of this.opened) await this.close(instance)
      await this.until(
        () => this.leaks.found().length === 0,
        () => `the plugin left behind ${this.leaks.found().join(', ')}`,
        2000,
      )
    } finally {
      this.leaks.stop()
      await Promise.allSettled([...this.opened].map(async (instance) => instance.close?.()))
      await this.fixture.close?.()
    }
  }

  async open<T extends object>(): Promise<T> {
    const context = {
      connector: 'acceptance',
      log: silentLog,
      role: 'value',
      taskIndex: 0,
      taskCount: 1,
      counter: () => () => {},
    }
    const { settings } = parseSettings(this.declaration, this.fixture.config)
    const plugin = this.plugin as unknown as { open(...parts: object[]): Awaitable<T> }
    const parts = this.plugin.kind.startsWith('event-') ? [context] : [settings, context]
    const instance = await this.leaks.inside(() => plugin.open(...parts))
    this.opened.add(instance)
    return instance
  }

  async close(instance: Closeable): Promise<void> {
    this.opened.delete(instance)
    await this.promptly(
      'close',
      this.leaks.inside(async () => instance.close?.()),
    )
  }

  async promptly(what: string, work: Promise<unknown>): Promise<void> {
    assert.ok(await finishesWithin(work, STOP_MS), `${what} did not end within ${STOP_MS} ms`)
  }

  async until(holds: () => Awaitable<boolean>, otherwise: () => string, ms = PATIENCE_MS): Promise<void> {
    const deadline = Date.now() + ms
    while (!(await holds())) {
      assert.ok(Date.now() < deadline, otherwise())
      await pause(10)
    }
  }
}
