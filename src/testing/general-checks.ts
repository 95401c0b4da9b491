import assert from 'node:assert/strict'
import { errorsOf, parseSettings } from '../config/settings.ts'
import { settingValue } from '../config/setting-value.ts'
import type { Trial } from './trial.ts'

export const generalChecks = {
  async 'its settings are documented, and their defaults are valid'({ declaration }: Trial): Promise<void> {
    for (const [key, setting] of Object.entries(declaration)) {
      assert.ok(setting.doc, `${key} has no doc`)
      if (/(?:password|secret)$/i.test(key)) assert.equal(setting.type, 'password', `${key} must be of type password`)
      if (setting.default !== undefined) settingValue(setting, String(setting.default))
    }
  },

  async 'it accepts the config, and knows every key in it'({ plugin, declaration, fixture }: Trial): Promise<void> {
    const { settings, problems, known } = parseSettings(declaration, fixture.config)
    assert.deepEqual(problems, [])
    assert.deepEqual(
      Object.keys(fixture.config).filter((key) => !known(key)),
      [],
    )
    const checked =
      'check' in plugin ? await plugin.check?.(settings, { topics: [], missingPlugin: () => undefined }) : []
    assert.deepEqual(errorsOf(checked ?? []), [])
  },

  async 'it can be closed without having been used'(trial: Trial): Promise<void> {
    await trial.close(await trial.open())
  },
}
