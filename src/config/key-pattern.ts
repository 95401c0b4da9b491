import type { Setting } from '../api/index.ts'

/** Gives what each placeholder stands for in a key, or undefined if the key does not fit. */
export type KeyMatcher = (key: string) => Record<string, string> | undefined

export function isPattern(key: string): boolean {
  return /<\w+>/.test(key)
}

/** Compiles a key such as `topic.<topic>.field.<field>`. A placeholder may hold dots, since topic names do. */
export function keyMatcher(pattern: string, where: Setting['where'] = {}): KeyMatcher {
  const source = pattern
    .split(/<(\w+)>/)
    .map((part, index) =>
      index % 2 === 0 ? escape(part) : `(?<${part}>${where[part]?.map(escape).join('|') ?? '.+?'})`,
    )
    .join('')
  const regex = new RegExp(`^${source}$`, 's')
  return (key) => {
    const match = regex.exec(key)
    return match ? { ...match.groups } : undefined
  }
}

/** The keys of a pattern that a mistyped key may have meant: its own placeholders' texts, with each allowed choice. */
export function nearKeys(pattern: string, where: Setting['where'] = {}, typed: string): string[] {
  const wanted = pattern.split('.')
  const parts = typed.split('.')
  const spare = parts.length - wanted.length
  const free = wanted.findIndex((part) => isPattern(part) && !where[part.slice(1, -1)])
  if (spare < 0 || (spare > 0 && free === -1)) return []
  if (free !== -1) parts.splice(free, spare + 1, parts.slice(free, free + spare + 1).join('.'))
  return wanted.reduce<string[]>(
    (keys, part, index) => {
      const texts = isPattern(part) ? (where[part.slice(1, -1)] ?? [parts[index]!]) : [part]
      return keys.flatMap((key) => texts.map((text) => (index === 0 ? text : `${key}.${text}`)))
    },
    [''],
  )
}

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}
