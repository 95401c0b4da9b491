import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { KAFKA_VERSION } from '../../../src/dev/broker.ts'
import { VERSION } from '../../../src/version.ts'

const read = (path: string) => readFileSync(path, 'utf8')

test("the chart's README is what helm/readme.ts prints", () => {
  const printed = execFileSync(process.execPath, ['--import', 'tsx', 'helm/readme.ts'], { encoding: 'utf8' })
  expect(read('helm/millrace/README.md')).toBe(printed)
})

test('the chart and the compose file name the versions that are tested', () => {
  const { kafka, gorse } = parse(read('compose.yaml')).services
  expect(parse(read('helm/millrace/Chart.yaml')).appVersion).toBe(VERSION)
  expect(kafka.image).toBe(`apache/kafka:${KAFKA_VERSION}`)
  expect(read('test/support/gorse/go.mod')).toContain(`gorse v${gorse.image.split(':')[1]}\n`)
})

test('every alert has a unit test and a row in the manual', () => {
  const names = (text: string) => [...new Set(text.match(/Millrace[A-Z]\w+/g))].sort()
  const alerts = names(read('monitoring/alerts.yaml'))
  expect([names(read('monitoring/alerts.test.yaml')), names(read('docs/metrics.md'))]).toEqual([alerts, alerts])
})
