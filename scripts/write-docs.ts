import { readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { withSettingsTables } from './settings-tables.ts'

for (const name of readdirSync('docs').filter((each) => each.endsWith('.md'))) {
  const page = readFileSync(`docs/${name}`, 'utf8')
  const filled = withSettingsTables(page)
  if (filled !== page) writeFileSync(`docs/${name}`, filled)
}
