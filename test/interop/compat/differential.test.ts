import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Value, stringifyJson } from '../../../src/api/index.ts'
import { tempDir } from '../../support/cleanup.ts'
import { connectProperties, startJavaConnect } from '../../support/java-connect/index.ts'
import { TWINS, compileTwins } from '../../support/java-connect/twins.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'
import { DIFFERENCES, type Difference } from './differences.ts'
import { type Step, script } from './requests.ts'
import { type Answer, Side } from './side.ts'

const PROPERTIES = {
  'offset.flush.interval.ms': '200',
  'consumer.heartbeat.interval.ms': '200',
  'access.control.allow.origin': 'https://console.example',
  'access.control.allow.methods': 'GET,PUT',
}

const sections = script(join(tempDir(), 'lines'))
const seen = new Set<string>()
let sides: Side[]

beforeAll(async () => {
  const extraClassPath = [await compileTwins()]
  const ours = await connectProperties({ ...PROPERTIES, 'plugin.path': TWINS, 'log.level': 'WARN' })
  const workers = await Promise.all([startJavaConnect(PROPERTIES, { extraClassPath }), startWorker(ours)])
  sides = workers.map((worker) => new Side(worker))
}, 600_000)

async function answerOf(side: Side, step: Step): Promise<Answer> {
  if (step.after) await side.reach(...step.after)
  const ask = async () => {
    const answer = await side.send(step)
    expect(stringifyJson(answer.body)).toMatch(step.until ?? '')
    return answer
  }
  return comparable(await (step.until ? eventually(ask) : ask()))
}

/** Takes out what has no meaning: the order of sets, the clock, and optional escapes in a URL. */
function comparable({ status, headers, body }: Answer): Answer {
  if (headers.location) headers.location = decodeURIComponent(headers.location.replace(/%(?![\dA-F]{2})/g, '%25'))
  if (Array.isArray(body) && typeof body[0] === 'string') body.sort((a, b) => a.localeCompare(b))
  body.offsets?.sort((a, b) => Object.keys(a.partition).length - Object.keys(b.partition).length)
  body.tasks?.sort((a, b) => (a.id ?? a.task) - (b.id ?? b.task))
  if (typeof body.last_modified === 'number') body.last_modified = 'some time'
  return { status, headers, body }
}

/** Takes a difference out of the answers, and says whether it was there. */
function settle(difference: Difference, java: Answer, ours: Answer): boolean {
  const snapshot = () => stringifyJson([java, ours] as unknown as Value)
  const before = snapshot()
  DIFFERENCES[difference](java, ours)
  return snapshot() !== before
}

/** What was found, and what should have been. */
function compare({ differs, codes = [] }: Step, java: Answer, ours: Answer): [found: unknown, wanted: unknown] {
  if (settle('Headers', java, ours)) seen.add('Headers')
  if (codes.length > 0) return [[java.status, ours.status], codes]
  if (!differs) return [ours, java]
  const stillDiffers = ours.status === java.status && settle(differs, java, ours)
  return [
    { ...ours, stillDiffers },
    { ...java, stillDiffers: true },
  ]
}

describe.each(Object.entries(sections))('%s', (_, steps) => {
  const title = ({ line, body = '' }: Step) => `${line} ${JSON.stringify(body)}`.slice(0, 200)
  test.each(steps.map((step) => [title(step), step] as const))('%s', async (_title, step) => {
    const [java, ours] = await Promise.all(sides.map((side) => answerOf(side, step)))
    expect(ours!.body.error_code).toBe(ours!.status >= 400 ? ours!.status : undefined)
    const [found, wanted] = compare(step, java!, ours!)
    expect(found).toEqual(wanted)
    if (step.differs) seen.add(step.differs)
  })
})

test('the differences that occurred are exactly those in the docs', () => {
  const page = readFileSync(new URL('../../../docs/rest-api.md', import.meta.url), 'utf8')
  const section = page.split('\n## ').find((part) => part.startsWith('Differences from Java'))!
  const rows = [...section.matchAll(/^\| (.+?) \|/gm)].slice(1).map(([, first]) => first)
  expect(Object.keys(DIFFERENCES)).toEqual(rows)
  expect(seen).toEqual(new Set(rows))
})

test('every route of the spec was compared, but for the operations that Java lacks', () => {
  const spec = JSON.parse(readFileSync(new URL('../../../openapi/openapi.json', import.meta.url), 'utf8'))
  const lines = Object.values(sections).flatMap((steps) => steps.map(({ line }) => line.split('?')[0]!))
  const routes = Object.entries<Record<string, { tags: string[] }>>(spec.paths).flatMap(([path, methods]) =>
    Object.keys(methods)
      .filter((method) => !methods[method]!.tags.includes('Operations'))
      .map((method) => new RegExp(`^${method} ${path.replace(/\{\w+\}/g, '[^/]+')}$`, 'i')),
  )
  expect(routes.filter((route) => !lines.some((line) => route.test(line)))).toEqual([])
})
