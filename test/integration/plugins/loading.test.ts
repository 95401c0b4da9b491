import { createHmac } from 'node:crypto'
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
const folder = tempDir()
const predicate = (name) => `({ kind: 'predicate', name: '${name}', open: () => () => true })`
const refusing = `defineSink({ name: 'own.Refusing', open: () => ({
  prepare: () => { throw new RecordError('never') }, write: async () => {} }) })`

const files = {
  'bare/loose.mjs': `import { definePredicate } from 'millrace'; export const a = definePredicate(${predicate('bare.Loose')})`,
  'bare/common.cjs': `const { definePredicate } = require('millrace'); module.exports = [definePredicate(${predicate('bare.Common')})]`,
  'bare/package/package.json': '{ "type": "module", "exports": { ".": { "import": "./lib/main.js" } } }',
  'bare/package/lib/main.js': `export default ${predicate('bare.Packaged')}`,
  'bare/package/lib/helper.js': 'throw new Error("only the entry point is imported")',
  'bare/bundled/index.mjs': `import { defineSink, RecordError } from './api/index.js'; export default ${refusing}`,
  'bare/bundled/api/package.json': '{ "type": "module" }',
  'bare/classic/package.json': '{ "main": "lib/main" }',
  'bare/classic/lib/main.js': `module.exports = ${predicate('bare.Classic')}`,
  'bare/bad-manifest/package.json': '{ "main": ',
  'bare/broken.mjs': 'export default {',
  'bare/empty.mjs': 'export const answer = 42',
  'bare/thief.mjs': `export default { kind: 'sink', name: 'io.gorse.gorse4j.connect.GorseSinkConnector', open() {} }`,
  'bare/java/connector.jar': 'PK',
  'installed/package.json': '{ "main": "index.js", "dependencies": { "@acme/plugin": "1" } }',
  'installed/node_modules/@acme/plugin/package.json': '{ "main": "main.cjs" }',
  'installed/node_modules/@acme/plugin/main.cjs': `exports.one = ${predicate('acme.Installed')}`,
}
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(folder, path)), { recursive: true })
  writeFileSync(join(folder, path), text)
}
cpSync('dist/api', join(folder, 'bare/bundled/api'), { recursive: true })
cpSync('examples/plugins', join(folder, 'examples'), { recursive: true })

const worker = await startWorker({
  'plugin.path': ['bare', 'installed', 'examples', 'absent'].map((name) => join(folder, name)).join(),
})

test('modules, packages and installed packages load from bare folders', async () => {
  const { body } = await worker.api.get('/connector-plugins?connectorsOnly=false')
  expect(body.map((plugin) => plugin.class)).toEqual(
    expect.arrayContaining([
      'bare.Loose',
      'bare.Common',
      'bare.Packaged',
      'bare.Classic',
      'acme.Installed',
      'own.Refusing',
    ]),
  )
})

test('what does not load is reported by name, and the worker carries on', () => {
  const warnings = worker
    .logs()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level === 'warn')
  expect(warnings.map(({ msg }) => msg)).toEqual([
    expect.stringMatching(/Java plugins do not load.*connector.jar/),
    expect.stringMatching(/Cannot read .*bad-manifest in plugin.path/),
    expect.stringMatching(/Cannot read .*absent/),
    expect.stringMatching(/broken.mjs did not load/),
    expect.stringMatching(/empty.mjs did not load: it exports nothing/),
    expect.stringMatching(/thief.mjs did not load: there is already a connector/),
  ])
})

test('the errors of a plugin with its own copy of the API keep their meaning', async () => {
  const topic = await kafka.createTopic()
  await kafka.produce(topic, ['1'])
  await worker.put(topic, { 'connector.class': 'Refusing', topics: topic, 'errors.tolerance': 'all' })
  await eventually(async () => expect(await kafka.committedOffsets(`connect-${topic}`, topic)).toEqual({ 0: 1 }))
})

test('the example source resumes from its offset, and feeds the example transform and sink', async () => {
  const [input, output, topic] = [join(folder, 'in'), join(folder, 'out'), uniqueName()]
  const hashed = (email) => `{"email":"${createHmac('sha256', 'pepper').update(email).digest('hex')}"}\n`
  writeFileSync(input, '\ufeff{"email":"é@example.com"}\r\n{"email":')
  await worker.put('in', { 'connector.class': 'FileSource', file: input, topic, 'value.converter': 'StringConverter' })
  await worker.put(topic, {
    'connector.class': 'FileSink',
    file: output,
    topics: await eventually(() => kafka.readTopic(topic).then(() => topic)),
    transforms: 'hash',
    'transforms.hash.type': 'HashField',
    'transforms.hash.field': 'email',
    'transforms.hash.secret': 'pepper',
  })
  await eventually(() => expect(readFileSync(output, 'utf8')).toBe(hashed('é@example.com')))
  await worker.api.put('/connectors/in/stop').expect(204)
  appendFileSync(input, '"b@example.com"}\n')
  await worker.api.put('/connectors/in/resume').expect(202)
  await eventually(() => expect(readFileSync(output, 'utf8')).toBe(hashed('é@example.com') + hashed('b@example.com')))
})
