import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { withSettingsTables } from '../../scripts/settings-tables.ts'

const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
const read = (path) => readFileSync(path, 'utf8')

const anchors = (path) =>
  [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test.each(manual)('the settings tables in %s are what `npm run docs` writes', (path) => {
  expect(read(path)).toBe(withSettingsTables(read(path)))
})

test('the README lists every page of the manual', () => {
  expect(manual.filter((path) => !read('README.md').includes(`(${path})`))).toEqual([])
})

test.each(['README.md', ...manual])('links in %s lead somewhere', (path) => {
  const prose = read(path).replace(/```.*?```|`[^`\n]*`/gs, '')
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(path), file) : path
    return !existsSync(target) || (anchor && !anchors(target).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
