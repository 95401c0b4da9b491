// Prints the chart's README: npx tsx helm/readme.ts > helm/millrace/README.md
import { readFileSync } from 'node:fs'
import { type Node, type Scalar, isMap, parseDocument } from 'yaml'

const values = parseDocument(readFileSync(new URL('millrace/values.yaml', import.meta.url), 'utf8'))

/** A row for each value with a comment that starts with "--". The first key's comment belongs to its map. */
function rows(node: unknown, prefix: string): string[] {
  if (!isMap<Scalar<string>, Node>(node)) return []
  return node.items.flatMap(({ key, value }, index) => {
    const meaning = /^ -- (.*)/m.exec(
      key.commentBefore ?? (index === 0 && node.commentBefore ? node.commentBefore : ''),
    )?.[1]
    if (!meaning && !isMap(value)) throw new Error(`${prefix}${key.value} has no comment in values.yaml`)
    if (!meaning) return rows(value, `${prefix}${key.value}.`)
    const json = JSON.stringify(value)
    const shown = ['""', '[]', '{}'].includes(json) ? '' : json.length > 30 ? 'see `values.yaml`' : `\`${json}\``
    return `| \`${prefix}${key.value}\` | ${shown} | ${meaning} |`
  })
}

console.log(`# Millrace's Helm chart

Runs a cluster of Millrace workers. [Deploying](../../docs/deploy.md) walks through an install.

| Value | Default | Meaning |
|-|-|-|
${rows(values.contents, '').join('\n')}`)
