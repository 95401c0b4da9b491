import { type Value, type ValueObject, getMember, isObject, setMember } from '../../../api/index.ts'
import { type Test, compileCondition } from './filter.ts'
import { FUNCTIONS } from './functions.ts'
import type { Read, Run } from './run.ts'
import { type Operand, type PlainStep, type Step, isDefinite, isPlain } from './syntax.ts'
import { type Select, children, containers, isContainer, slice, union } from './walk.ts'

/** Follows members and indexes, allocating nothing. */
export function follow(start: Value, steps: readonly PlainStep[]): Value | undefined {
  let node: Value | undefined = start
  for (const step of steps) {
    if (step.kind === 'member') node = isObject(node) ? getMember(node, step.name) : undefined
    else node = Array.isArray(node) ? node.at(step.index) : undefined
    if (node === undefined) break
  }
  return node
}

export function compileSteps(steps: readonly Step[]): Read {
  if (steps.every(isPlain)) return (start) => follow(start, steps)
  const selects = steps.map((step, at) => compileStep(step, steps[at - 1]?.kind === 'scan', at === steps.length - 1))
  if (steps.every(isDefinite)) return (start, run) => selectAll(selects, start, run)[0]
  const lead = steps.slice(0, steps.findIndex((step) => !isPlain(step)) + 1)
  return (start, run) => (breaksOff(start, lead) ? undefined : selectAll(selects, start, run))
}

function selectAll(selects: readonly Select[], start: Value, run: Run): Value[] {
  let nodes = [start]
  for (const select of selects) {
    const next: Value[] = []
    for (const node of nodes) {
      const found = select(node, run)
      run.spend(found.length || 1)
      for (const value of found) next.push(value)
    }
    nodes = next
  }
  return nodes
}

/**
 * Whether an indefinite path is missing, rather than without matches. Jayway says so when the plain steps that lead
 * it meet an absent member, or any of them or the next step meets the wrong kind of value.
 */
function breaksOff(start: Value, lead: readonly Step[]): boolean {
  let node = start
  for (const step of lead) {
    if (!fits(step, node)) return true
    if (!isPlain(step)) break
    const next = follow(node, [step])
    if (next === undefined) return step.kind === 'member'
    node = next
  }
  return false
}

function fits({ kind }: Step, node: Value): boolean {
  if (kind === 'member' || kind === 'members') return isObject(node)
  if (kind === 'index' || kind === 'union' || kind === 'slice') return Array.isArray(node)
  return kind !== 'filter' || isContainer(node)
}

function compileStep(step: Step, scanned: boolean, last: boolean): Select {
  switch (step.kind) {
    case 'member':
    case 'index': {
      const steps = [step]
      return (node) => listOf(follow(node, steps))
    }
    case 'members':
      return (node, run) => entriesOf(node, step.names, run).map(([, value]) => value)
    case 'pick':
      return picking(step.names, scanned)
    case 'union':
      return union(step.indexes)
    case 'slice':
      return slice(step.from, step.to)
    case 'wildcard':
      return children
    case 'scan':
      return containers
    case 'filter':
      return filtering(compileCondition(step.condition, compileOperand), scanned, last)
    case 'function':
      return calling(step.name, step.args.map(compileOperand))
  }
}

function compileOperand(operand: Operand): Read {
  const read = 'literal' in operand ? (): Value => operand.literal : compileSteps(operand.path.steps)
  const once = 'path' in operand && !operand.path.relative
  return (item, run) => {
    const value = once ? run.fromDocument(read) : read(item, run)
    run.inspect(value)
    return value
  }
}

function listOf(value: Value | undefined): Value[] {
  return value === undefined ? [] : [value]
}

function entriesOf(node: Value, names: readonly string[], run: Run): [string, Value][] {
  run.spend(names.length)
  return isObject(node) ? names.filter((name) => Object.hasOwn(node, name)).map((name) => [name, node[name]!]) : []
}

/** A deep scan takes only the objects that have all the members. */
function picking(names: readonly string[], scanned: boolean): Select {
  return (node, run) => {
    const entries = entriesOf(node, names, run)
    if (!isObject(node) || (scanned && entries.length < names.length)) return []
    const picked: ValueObject = {}
    for (const [name, value] of entries) setMember(picked, name, value)
    return [picked]
  }
}

/** Tests an object itself, and an array's elements. A deep scan enters only an array that passes the test too. */
function filtering(test: Test, scanned: boolean, last: boolean): Select {
  return (node, run) => {
    if (!Array.isArray(node)) return isObject(node) && test(node, run) ? [node] : []
    return scanned && !(last && test(node, run)) ? [] : node.filter((item) => test(item, run))
  }
}

function calling(name: string, readArgs: readonly Read[]): Select {
  const definition = FUNCTIONS.get(name)!
  return (node, run) => {
    const args = readArgs.map((read) => read(node, run))
    if (!args.every((arg) => arg !== undefined)) return []
    for (const input of [node, ...args]) {
      if (Array.isArray(input)) input.forEach((item) => run.inspect(item))
      else if (isObject(input) && args.length === 0) run.spend(Object.keys(input).length)
    }
    return listOf(definition.apply(node, args))
  }
}
