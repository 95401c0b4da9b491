import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createProviders } from '../../../src/config/providers.ts'
import { tempDir } from '../../support/cleanup.ts'

const root = tempDir()
const allowed = join(root, 'secrets')
const providers = createProviders({
  'config.providers': 'file, dir,env',
  'config.providers.file.class': 'org.apache.kafka.common.config.provider.FileConfigProvider',
  'config.providers.file.param.allowed.paths': allowed,
  'config.providers.dir.class': 'DirectoryConfigProvider',
  'config.providers.dir.param.allowed.paths': allowed,
  'config.providers.env.class': 'EnvVarConfigProvider',
  'config.providers.env.param.allowlist.pattern': 'SHOP_.*',
})

beforeAll(() => {
  mkdirSync(join(allowed, '..data'), { recursive: true })
  writeFileSync(join(allowed, 'db'), 'user=ann\r\npassword=$&${env:SHOP_KEY}\r\n')
  writeFileSync(join(allowed, '..data', 'key'), 'line 1\nline 2\n')
  symlinkSync('..data/key', join(allowed, 'key'))
  writeFileSync(`${allowed}-other`, 'password=outside')
  symlinkSync(`${allowed}-other`, join(allowed, 'link'))
  process.env.SHOP_KEY = 'from-env'
})

test('replaces placeholders anywhere in a value, once, and lists the values as secrets', async () => {
  const config = {
    login: `\${file:${allowed}/db:user}:\${file:${allowed}/db:password}@host`,
    mounted: `\${dir:${allowed}:key}`,
    key: '${env:SHOP_KEY}',
    format: '${topic}-copy',
  }
  expect(await providers.resolve(config)).toEqual({
    config: {
      login: 'ann:$&${env:SHOP_KEY}@host',
      mounted: 'line 1\nline 2',
      key: 'from-env',
      format: '${topic}-copy',
    },
    secrets: ['ann', '$&${env:SHOP_KEY}', 'line 1\nline 2', 'from-env'],
    problems: [],
  })
})

test('reads afresh each time', async () => {
  for (const value of ['one', 'two']) {
    writeFileSync(join(allowed, 'rotating'), `key=${value}`)
    expect((await providers.resolve({ a: `\${file:${allowed}/rotating:key}` })).config).toEqual({ a: value })
  }
})

test.each([
  ['an unknown provider', '${vault:path:key}', 'names no provider', true],
  ['an unknown key', `\${file:${allowed}/db:constructor}`, 'has no value', true],
  ['an unset variable', '${env:SHOP_NONE}', 'has no value', true],
  ['a missing file', `\${file:${allowed}/gone:key}`, 'no such file', undefined],
  ['no path', '${file:key}', 'A path is needed', undefined],
  ['a sibling of the allowed path', `\${file:${allowed}-other:password}`, 'is outside', undefined],
  ['a path through ..', `\${file:${allowed}/../secrets-other:password}`, 'is outside', undefined],
  ['a missing file outside', `\${file:${root}/gone:password}`, 'is outside', undefined],
  ['a link that leads out', `\${dir:${allowed}:link}`, 'is outside', undefined],
  ['a key that is a path', `\${dir:${allowed}:../secrets-other}`, 'plain file name', undefined],
  ['a variable off the allowlist', '${env:PATH}', 'does not match config.providers.env.param.allowlist', undefined],
])('leaves %s as written, and says why', async (_, value, reason, warning) => {
  expect(await providers.resolve({ setting: value })).toEqual({
    config: { setting: value },
    secrets: [],
    problems: [{ key: 'setting', message: expect.stringContaining(reason), warning }],
  })
})

test('passes over a long run of unclosed placeholders', async () => {
  const config = { a: '${a:'.repeat(200_000), b: `\${${':'.repeat(200_000)}` }
  expect((await providers.resolve(config)).config).toEqual(config)
})

test.each([
  [{ 'config.providers.p.class': 'com.example.Vault' }, 'config.providers.p.class=com.example.Vault is not supported'],
  [{}, 'config.providers.p.class is missing'],
  [
    { 'config.providers.p.class': 'EnvVarConfigProvider', 'config.providers.p.param.allowlist.pattern': '(' },
    'pattern',
  ],
])('refuses the provider %j by name', (config, message) => {
  expect(() => createProviders({ 'config.providers': 'p', ...config })).toThrow(message)
})
