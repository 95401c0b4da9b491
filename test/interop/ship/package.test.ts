import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import supertest from 'supertest'
import { tempDir } from '../../support/cleanup.ts'
import { brokerAddress, uniqueName } from '../../support/kafka.ts'
import { INSTALL_MS, attempt, run, serve } from '../../support/programs.ts'
import { CHECKOUT, copyCheckout, shellEnv } from '../../support/ship/checkout.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { writeProperties } from '../../support/worker.ts'

const env = { ...shellEnv(), npm_config_audit: 'false', npm_config_fund: 'false', npm_config_update_notifier: 'false' }

/** Gives what npm warned of. */
async function npm(cwd: string, ...args: string[]) {
  const { code, stdout, stderr } = await attempt(['npm', ...args], { cwd, env })
  if (code !== 0) throw new Error(stdout + stderr)
  return stderr.split('\n').filter((line) => /^npm warn/i.test(line))
}

const ORIGINS = {
  async 'npm pack'() {
    const clone = copyCheckout()
    expect([...(await npm(clone, 'ci')), ...(await npm(clone, 'pack', '--ignore-scripts'))]).toEqual([])
    return join(
      clone,
      readdirSync(clone).find((name) => name.endsWith('.tgz'))!,
    )
  },
  async 'a git URL'() {
    const cwd = copyCheckout()
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false']
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'All']])
      await run(['git', ...args], { cwd })
    return `git+${pathToFileURL(cwd).href}`
  },
}

describe.each(Object.entries(ORIGINS))('installed from %s', (_, origin) => {
  const project = tempDir()
  const millrace = join(project, 'node_modules/.bin/millrace')
  let warnings: string[]

  beforeAll(async () => {
    writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }')
    warnings = await npm(project, 'install', await origin(), '@types/node@20')
  }, INSTALL_MS)

  async function moveRecords(args: string[], properties: Record<string, string>) {
    const [name, listeners] = [uniqueName('packed'), `http://127.0.0.1:${await freePort()}`]
    const file = writeProperties({
      ...properties,
      listeners,
      'group.id': name,
      'plugin.path': join(project, 'plugins'),
    })
    const worker = serve([millrace, ...args, file], env)
    const api = supertest(listeners)
    await eventually(() => api.get('/health').expect(200), 90_000)
    const lines = join(project, name)
    const put = (connector: string, config: object) =>
      api.put(`/connectors/${connector}/config`).send(config).expect(201)
    await put('count', { 'connector.class': 'CountSource', 'count.topic': name })
    await put(name, { 'connector.class': 'LineSink', topics: name, 'line.file': lines })
    await eventually(() => expect(readFileSync(lines, 'utf8')).toBe('1\n2\n3\n'))
    for (const path of ['/metrics', '/openapi.json', '/ui/main.js']) await api.get(path).expect(200)
    return worker.stop()
  }

  test('npm has nothing to warn of, and no sources come along', () => {
    expect(warnings).toEqual([])
    expect(readdirSync(join(project, 'node_modules/millrace'))).not.toContain('src')
  })

  test('a TypeScript plugin compiles against the exported types', async () => {
    mkdirSync(join(project, 'src'))
    cpSync(join(CHECKOUT, 'test/support/ship/typed-plugin.ts'), join(project, 'src/plugin.ts'))
    const compilerOptions = { strict: true, module: 'nodenext', types: ['node'], rootDir: 'src', outDir: 'plugins' }
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['src'] }))
    const tsc = join(CHECKOUT, 'node_modules/.bin/tsc')
    expect(await attempt([tsc], { cwd: project, env })).toEqual({ code: 0, stdout: '', stderr: '' })
  })

  test('millrace start moves records through that plugin', async () => {
    expect(
      await moveRecords(['start'], { 'bootstrap.servers': brokerAddress(), 'offset.storage.partitions': '1' }),
    ).toBe(0)
  })

  test('millrace dev does too, on a Kafka of its own', async () => {
    expect(await moveRecords(['dev', '--data-dir', tempDir(), '--kafka-port', String(await freePort())], {})).toBe(0)
  }, 200_000)
})
