import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import supertest from 'supertest'
import { onCleanUp } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { button, field, hasFocus, inspect, link, sees, startBrowser, tabTo } from '../../support/console/browser.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const PASSWORD = 'pässword:€'
const MARKUP = `<img src=x onerror=alert(1)><b>"it's"</b> a/b?c#d&e=%41+`
const [worker, collector, { open }] = await Promise.all([
  startWorker({
    'plugin.path': TEST_PLUGINS,
    'rest.auth.user.admin.password': PASSWORD,
    'rest.auth.user.admin.token': 'admin-token',
    'rest.auth.user.viewer.token': 'viewer-token',
    'rest.auth.user.viewer.role': 'read-only',
  }),
  startCollector(),
  startBrowser(),
])
const api = supertest.agent(worker.url).auth('admin-token', { type: 'bearer' })
const kafka = new TestKafka()
const path = (name) => `/connectors/${encodeURIComponent(name)}`
const configOf = async (name) => (await api.get(`${path(name)}/config`).expect(200)).body
const delivered = (name) => collector.records.filter(({ connector }) => connector === name).map(({ value }) => value)
const create = (name, config, initial_state?) =>
  api.post('/connectors').send({ name, config, initial_state }).expect(201)
const deadLetters = () => ({
  'errors.tolerance': 'all',
  'errors.deadletterqueue.topic.name': uniqueName('dead'),
  'errors.deadletterqueue.context.headers.enable': 'true',
})

async function sink(prefix, records, extra = {}, state?) {
  const [name, topic] = [uniqueName(prefix), await kafka.createTopic(uniqueName('orders'))]
  if (records.length > 0) await kafka.produce(topic, records)
  await create(name, collector.sinkConfig(topic, extra), state)
  return name
}

async function signIn(fragment = {}, { token = 'admin-token', root = worker.url } = {}) {
  const page = await open(`${root}/ui#${String(new URLSearchParams(fragment))}`)
  await button(page, 'Token').click()
  await field(page, 'Bearer token').fill(token)
  await button(page, 'Sign in').click()
  await button(page, 'Sign out').waitFor()
  return page
}

collector.onWrite = ([first]) => {
  if (first!.connector.startsWith('invoices')) return { status: 503, text: 'The ledger is down for maintenance' }
  if (first!.connector.startsWith('<img')) return { status: 400, text: `Refused ${MARKUP}` }
}
const [failed, stalled, refusing, marked] = await Promise.all([
  sink('payments', ['1', 'private text', '3']),
  sink('invoices', ['1', '2'], { 'tasks.max': '2' }),
  sink(
    'returns',
    Array.from({ length: 30 }, (_, n) => `private text ${n}`),
    deadLetters(),
  ),
  sink(MARKUP, [{ key: MARKUP, value: JSON.stringify(MARKUP), headers: { [MARKUP]: MARKUP } }], deadLetters()),
])

test('the read-only role sees states and positions, but no content, secret or action', async () => {
  const page = await signIn({}, { token: 'viewer-token' })
  const controls = async () => {
    expect(await page.content()).not.toContain('private text')
    return page.locator('main :is(button, .button, textarea, [type=checkbox])').allInnerTexts()
  }
  await sees(page.getByRole('row', { name: failed }), 'Failed')
  expect(await controls()).not.toContain('New connector')
  await link(page, failed).click()
  await sees(page, /Stopped by the record at .*offset 1/)
  expect(await controls()).toEqual([])
  await page.goto(`${worker.url}/ui/#connector=${refusing}&tab=dead-letters`)
  await sees(page, 'offset 29')
  expect(await controls()).toEqual(['Newer', 'Older'])
  await button(page, 'Older').click()
  await sees(page, /offset 0$/)
  expect(await page.getByRole('listitem').count()).toBe(5)
  await inspect(page, 'read-only')
  await link(page, 'Config').click()
  await sees(page.getByRole('row', { name: 'errors.tolerance' }), 'all')
  expect(await controls()).toEqual([])
})

test('markup in names, reasons and records stays text, behind a proxy that adds a path prefix', async () => {
  const proxy = createServer((from, to) => {
    const { method, headers } = from
    const url = worker.url + from.url!.replace('/tools/connect', '')
    const forwarded = request(url, { method, headers }, (answer) =>
      answer.pipe(to.writeHead(answer.statusCode!, answer.headers)),
    )
    from.pipe(forwarded.on('error', () => to.destroy()))
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  const closeProxy = () => proxy.close().closeAllConnections()
  onCleanUp(closeProxy)
  const page = await signIn({}, { root: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/tools/connect` })
  const staysText = async (where, times) => {
    await eventually(async () =>
      expect((await where.innerText()).split(MARKUP).length - 1).toBeGreaterThanOrEqual(times),
    )
    expect(await page.locator('main :is(img, b)').count()).toBe(0)
  }

  await staysText(page.getByRole('table'), 1)
  await link(page, marked).click()
  await link(page, /^Dead letters/).click()
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(marked)
  await staysText(page.getByRole('listitem'), 4)
  await link(page, 'Config').click()
  await staysText(page.getByRole('region', { name: 'Preview' }), 3)
  await inspect(page, 'markup')

  closeProxy()
  await sees(page, 'The worker does not answer. What you see may be out of date.')
})

test('by keyboard alone: sign in, find a connector, skip its bad record, edit, pause and delete it', async () => {
  const name = await sink('refunds', ['1', 'not json', '3'])
  const page = await open(`${worker.url}/ui`)
  const { keyboard } = page
  const press = async (target) => tabTo(target).then(() => keyboard.press('Enter'))
  await tabTo(field(page, 'User name'))
  await keyboard.type('admin')
  await keyboard.press('Tab')
  await keyboard.type('wrong\n')
  await sees(page, 'Wrong user name or password')
  await inspect(page, 'sign-in')
  await keyboard.press('ControlOrMeta+A')
  await keyboard.type(`${PASSWORD}\n`)

  await link(page, name).waitFor()
  await keyboard.type('/REFUND\n')
  await hasFocus(page.getByRole('heading', { name }))
  await press(button(page, 'Skip this record…'))
  await keyboard.press('Escape')
  await hasFocus(button(page, 'Skip this record…'))
  await inspect(page, 'failed')
  await keyboard.press('Enter')
  await press(button(page, 'Skip'))
  await eventually(() => expect(delivered(name)).toEqual([1, 3]))

  await press(link(page, 'Config'))
  await tabTo(field(page, 'tasks.max'))
  await keyboard.type('none')
  await press(button(page, 'Save'))
  await hasFocus(field(page, 'tasks.max'))
  await keyboard.press('ControlOrMeta+A')
  await keyboard.type('2')
  await press(button(page, 'Save'))
  await eventually(async () => expect(await configOf(name)).toMatchObject({ 'tasks.max': '2' }))

  await press(button(page, 'Pause'))
  await hasFocus(button(page, 'Resume'))
  await press(button(page, 'Delete…'))
  await press(button(page, 'Delete'))
  await hasFocus(page.getByRole('heading', { name: 'Connectors' }))
  await api.get(path(name)).expect(404)

  await page.reload()
  await press(button(page, 'Sign out'))
  await field(page, 'User name').waitFor()
  expect(await page.evaluate('sessionStorage.length + localStorage.length')).toBe(0)
})

test('an edit outlives a visit elsewhere, and saving it keeps secrets and the changes of others', async () => {
  const name = await sink('stock', [], { 'http.secret': 'hunter2', 'http.batch': '7' }, 'STOPPED')
  const page = await signIn({ connector: name, tab: 'config' })
  const preview = page.getByRole('region', { name: 'Preview' })
  await field(page, 'http.batch').clear()
  await button(page, 'Show 2 settings: Transforms').click()
  await field(page, 'transforms').fill('tag')
  await field(page, 'transforms.tag.type').selectOption('org.apache.kafka.connect.transforms.InsertField$Value')
  await button(page, /settings: Transforms: tag$/).click()
  await field(page, 'transforms.tag.topic.field').fill('from')
  await button(page, 'A sample').click()
  await field(page, 'Value').fill('{"id": 12345678901234567890}')
  await sees(preview, /"id": 12345678901234567890, "from": "orders-/)
  await preview.getByText('2 steps').click()
  await inspect(page, 'sample')

  await button(page, 'JSON').click()
  const json = field(page, 'Config as JSON')
  const text = await json.inputValue()
  await json.fill(text.slice(0, -1))
  expect(await button(page, 'Save').isDisabled()).toBe(true)
  await json.fill(text.replace('{', '{ "__proto__": "data",'))
  await sees(page, '5 unsaved changes')
  await inspect(page, 'json')
  await link(page, 'Connectors').click()
  await api
    .patch(`${path(name)}/config`)
    .send({ 'http.in.flight': '3' })
    .expect(200)
  await page.goBack()
  await sees(page, '5 unsaved changes')
  await button(page, 'Save').click()
  await sees(page, `Saved ${name}`)

  const config = await configOf(name)
  expect(config).toMatchObject({ 'http.in.flight': '3', 'transforms.tag.topic.field': 'from' })
  expect(Object.entries(config)).toContainEqual(['__proto__', 'data'])
  expect(config).not.toHaveProperty(['http.batch'])
  await kafka.produce(config.topics, ['{}'])
  await button(page, 'Resume').click()
  await eventually(() => expect(collector.records.find(({ connector }) => connector === name)?.secret).toBe('hunter2'))
})

test("a source's preview shows what it would write to Kafka", async () => {
  const page = await signIn()
  await link(page, 'New connector').click()
  await page.getByRole('radio', { name: /HttpSource/ }).check()
  await field(page, 'name').waitFor()
  await button(page, 'Create').click()
  await hasFocus(field(page, 'name'))
  await field(page, 'name').fill(failed)
  await field(page, 'http.url').fill(collector.sourceConfig()['http.url']!)
  await field(page, 'Value').fill('{ "id": 12345678901234567890 }')
  await sees(page, '{"id":12345678901234567890}')
  await inspect(page, 'source')
  await button(page, 'Create').click()
  await sees(page.getByRole('alert'), 'already exists')
  expect(await configOf(failed)).toHaveProperty(['topics'])
})

test('a stall shows with its reason, its lag and the worker of each task, on a phone too', async () => {
  const page = await signIn({ connector: stalled })
  await sees(page, 'The ledger is down for maintenance')
  await sees(page.locator('.figures > div', { hasText: 'Lag' }), /^2$/)
  const tasks = page.getByRole('table').filter({ hasText: new URL(worker.url).port })
  expect(await tasks.locator('.badge').allInnerTexts()).toEqual(expect.arrayContaining(['Stalled', 'Running']))
  await inspect(page, 'stalled')
  await page.setViewportSize({ width: 390, height: 800 })
  await inspect(page, 'stalled-phone')
  await link(page, 'Connectors').click()
  await link(page, stalled).waitFor()
  await inspect(page, 'list-phone')
})

test('the list plots throughput, and with 500 connectors puts problems first and finds any', async () => {
  const busy = await sink('clicks', ['1'])
  const { topics } = await configOf(busy)
  const page = await signIn()
  const plot = page.getByRole('row', { name: busy }).getByRole('img')
  await eventually(async () => {
    await kafka.produce(topics, ['1', '2', '3'])
    expect(await plot.locator('.line').getAttribute('d')).toMatch(/ .* /)
    expect(await plot.getAttribute('aria-label')).toMatch(/at most [1-9]/)
  })
  await inspect(page, 'list')

  const names = Array.from({ length: 500 }, (_, n) => `archive-${n}`)
  const queue = names.values()
  const createNext = async () => {
    for (const name of queue) await create(name, collector.sinkConfig(topics), 'STOPPED')
  }
  await Promise.all(Array.from({ length: 8 }, createNext))
  await eventually(async () => expect(await page.locator('tbody a', { hasText: 'archive-' }).count()).toBe(500))
  const shown = () => page.locator('tbody a').allInnerTexts()
  expect((await shown()).slice(0, 2)).toEqual([failed, stalled])
  expect((await shown()).filter((name) => name.startsWith('archive-'))).toEqual(names)
  await button(page, 'Problems 2').click()
  await eventually(async () => expect(await shown()).toEqual([failed, stalled]))
  await button(page, /^All/).click()
  await field(page, 'Find a connector').fill('499 arch')
  await eventually(async () => expect(await shown()).toEqual(['archive-499']))
}, 120_000)

test('the list takes two calls a poll, and none while the tab is hidden', async () => {
  const page = await signIn()
  await page.clock.install()
  await page.addInitScript(`{
    const original = fetch
    window.calls = []
    window.fetch = (url, options) => (calls.push(url.pathname), original(url, options))
    Object.defineProperty(document, 'hidden', { value: true, writable: true })
  }`)
  await page.reload()
  await sees(page, 'New connector')
  await page.clock.runFor(10_000)
  expect(await page.evaluate('calls')).toEqual(['/caller'])
  await page.clock.pauseAt(Date.now() + 120_000)
  await page.evaluate(`document.hidden = false; document.dispatchEvent(new Event('visibilitychange'))`)
  await link(page, failed).waitFor()
  expect(await page.evaluate('calls')).toEqual(['/caller', '/connectors', '/progress'])
})
