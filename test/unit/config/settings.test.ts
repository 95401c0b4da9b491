import { likelyKey, parseSettings } from '../../../src/config/settings.ts'

const declaration = {
  url: { type: 'string', required: true, aliases: ['address'], doc: '' },
  size: { type: 'int', default: 5, min: 1, doc: '' },
  on: { type: 'boolean', doc: '' },
  mode: { type: 'string', choices: ['add', 'overwrite'], doc: '' },
  names: { type: 'list', doc: '' },
  secret: { type: 'password', parse: (text: string): string => JSON.parse(text), doc: '' },
  'topic.<topic>.field.<field>': { type: 'string', where: { field: ['user_id', 'item_id'] }, doc: '' },
} as const
const problems = (config) => parseSettings(declaration, { url: 'u', ...config }).problems.map(({ message }) => message)

test('stray spaces and letter case give the same settings', () => {
  const typed = { address: ' u\r', size: ' 7 ', on: 'TRUE ', mode: 'Overwrite', names: 'a , b,' }
  expect(parseSettings(declaration, typed).settings).toMatchObject({
    url: 'u',
    size: 7,
    on: true,
    mode: 'overwrite',
    names: ['a', 'b'],
  })
})

test('a blank value counts as unset', () => {
  expect(parseSettings(declaration, { url: 'u', size: ' ' }).settings.size).toBe(5)
  expect(problems({ url: '' })).toEqual(['Missing required configuration "url" which has no default value.'])
})

test('a placeholder may hold dots', () => {
  const key = 'topic.a.field.b.field.user_id'
  expect(parseSettings(declaration, { url: 'u', [key]: 'x' }).settings['topic.<topic>.field.<field>']).toEqual([
    { key, params: { topic: 'a.field.b', field: 'user_id' }, value: 'x' },
  ])
})

test.each([
  [{ size: '1.5' }, 'Invalid value 1.5 for configuration size: must be a whole number'],
  [{ size: '0' }, 'must be >= 1'],
  [{ size: '3000000000' }, 'must be <= 2147483647'],
  [{ on: 'yes' }, 'must be true or false'],
  [{ mode: 'ad' }, 'must be one of add, overwrite'],
  [{ address: 'v' }, 'address and url are the same setting, but differ'],
  [{ secret: '{' }, 'Invalid value [hidden] for configuration secret'],
])('%j is refused', (config, message) => {
  expect(problems(config)).toEqual([expect.stringContaining(message)])
})

test.each([
  ['adress', 'address'],
  ['topic.a.b.feild.user_id', 'topic.a.b.field.user_id'],
  ['topic.a.field.userId', 'topic.a.field.user_id'],
  ['colour', undefined],
])('the likely key for %s is %s', (typed, likely) => {
  expect(likelyKey(declaration, typed)).toBe(likely)
})
