import type { Plugin } from '../api/index.ts'
import { type Fixture, type SinkFixture, type SourceFixture, Trial } from './trial.ts'
import { generalChecks } from './general-checks.ts'
import { sinkChecks } from './sink-checks.ts'
import { sourceChecks } from './source-checks.ts'

export type { Fixture, SinkFixture, SourceFixture }

type FixtureFor<P> = P extends { kind: 'sink' } ? SinkFixture : P extends { kind: 'source' } ? SourceFixture : Fixture

export interface AcceptanceCheck {
  readonly name: string
  /** Rejects if the plugin fails the check. */
  run(this: void): Promise<void>
}

/**
 * The checks that a plugin should pass, for any test runner. `setUp` is called for each check, and gives a fresh
 * target. Every check also fails if the plugin leaves a timer or a socket behind.
 */
export function acceptanceChecks<P extends { readonly kind: Plugin['kind'] }>(
  plugin: P,
  setUp: () => FixtureFor<P> | Promise<FixtureFor<P>>,
): AcceptanceCheck[] {
  const ofKind = plugin.kind === 'sink' ? sinkChecks : plugin.kind === 'source' ? sourceChecks : {}
  const checks = { ...generalChecks, ...ofKind } as Record<string, (trial: Trial) => Promise<void>>
  return Object.entries(checks).map(([name, check]) => ({
    name,
    async run() {
      const trial = new Trial(plugin as unknown as Plugin, await setUp())
      await trial.conduct(() => check(trial))
    },
  }))
}
