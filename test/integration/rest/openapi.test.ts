import { readFileSync } from 'node:fs'
import { buildSpec } from '../../../scripts/write-openapi.ts'

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')

test('openapi/openapi.json is what `npm run openapi` writes', async () => {
  expect(read('openapi/openapi.json')).toBe(await buildSpec())
})

test('the manual lists every route of the spec', () => {
  const routes = Object.entries<object>(JSON.parse(read('openapi/openapi.json')).paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `\`${method.toUpperCase()} ${path}\``),
  )
  const page = read('docs/rest-api.md') + read('docs/operations.md')
  expect(routes.filter((route) => !page.includes(route))).toEqual([])
})
