import type { Value } from '../../../api/index.ts'

export interface Path {
  /** Starts at `@`, the item that a filter is testing, rather than at the document. */
  readonly relative: boolean
  readonly steps: readonly Step[]
}

export type Step =
  | { readonly kind: 'member'; readonly name: string }
  /** `['a','b']` at the end of a path, which gives one object. */
  | { readonly kind: 'pick'; readonly names: readonly string[] }
  /** `['a','b']` before another step, which continues from each member. */
  | { readonly kind: 'members'; readonly names: readonly string[] }
  | { readonly kind: 'index'; readonly index: number }
  | { readonly kind: 'union'; readonly indexes: readonly number[] }
  | { readonly kind: 'slice'; readonly from?: number; readonly to?: number }
  | { readonly kind: 'wildcard' }
  | { readonly kind: 'scan' }
  | { readonly kind: 'filter'; readonly condition: Condition }
  | { readonly kind: 'function'; readonly name: string; readonly args: readonly Operand[] }

export type Operand = { readonly path: Path } | { readonly literal: Value }

export type Condition =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Condition[] }
  | { readonly kind: 'not'; readonly part: Condition }
  | { readonly kind: 'exists'; readonly path: Path }
  | { readonly kind: 'compare'; readonly operator: string; readonly left: Operand; readonly right: Operand }
  | { readonly kind: 'regex'; readonly subject: Operand; readonly pattern: string; readonly flags: string }

/** A step to one member or one element. */
export type PlainStep = Extract<Step, { kind: 'member' | 'index' }>

export function isPlain(step: Step): step is PlainStep {
  return step.kind === 'member' || step.kind === 'index'
}

/** Whether a step leads to at most one value. */
export function isDefinite(step: Step): boolean {
  return isPlain(step) || step.kind === 'pick' || step.kind === 'function'
}
