import { JSONPath } from 'jsonpath-plus'
import { type Value, type ValueObject, isObject } from '../../../api/index.ts'
import type { Run } from './run.ts'

/*
 * jsonpath-plus does the walking. It is handed only expressions made here, of integers and `*`, and only arrays and
 * plain objects, since it would take the insides of a Decimal or a Buffer for members.
 */

/** Gives the values that one step leads to. */
export type Select = (node: Value, run: Run) => readonly Value[]

type Container = Value[] | ValueObject

const MAX_CACHED = 1000
const walker = JSONPath({ autostart: false, eval: false, wrap: true, path: '$', json: null })
const cached = new Set<string>()

function walk(expression: string, node: Container): Value[] {
  // The library keeps every expression that it has parsed, in one cache for the whole process.
  if (!cached.has(expression)) {
    if (cached.size === MAX_CACHED) {
      cached.clear()
      JSONPath.cache = {}
    }
    cached.add(expression)
  }
  return walker.evaluate(expression, node, undefined, undefined) as Value[]
}

export function isContainer(node: Value): node is Container {
  return Array.isArray(node) || isObject(node)
}

export function children(node: Value): Value[] {
  return isContainer(node) ? walk('$.*', node) : []
}

export function slice(from: number | undefined, to: number | undefined): Select {
  // The library reads an end of 0 as no end.
  return to === 0 ? () => [] : elements([`${from ?? ''}:${to ?? ''}`])
}

/** The library has no negative indexes, so each becomes a slice of one element. */
export function union(indexes: readonly number[]): Select {
  return elements(indexes.map((index) => (index < 0 ? `${index}:${index + 1 || ''}` : String(index))))
}

function elements(parts: readonly string[]): Select {
  const expression = `$[${parts.join(',')}]`
  return (node, run) => {
    run.spend(parts.length)
    return Array.isArray(node) ? walk(expression, node) : []
  }
}

/**
 * Every array and object at or below a node, parents first. It goes level by level, because the library's own `..`
 * keeps the whole path of every match, which takes gigabytes for a document that is both deep and wide.
 */
export function containers(node: Value, run: Run): Value[] {
  const found: Value[] = []
  const waiting = [node]
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    if (!isContainer(next)) continue
    found.push(next)
    const below = children(next)
    run.spend(below.length)
    for (const child of below.reverse()) waiting.push(child)
  }
  return found
}
