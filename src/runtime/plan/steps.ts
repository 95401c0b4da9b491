import type { PredicatePlugin } from '../../api/index.ts'
import type { Checker } from './checker.ts'
import { type CommonSettings, predicateSettings, transformSettings } from './connector-settings.ts'
import type { Configured, Step } from './plan.ts'

export async function planSteps(checker: Checker, common: Partial<CommonSettings>): Promise<Step[]> {
  const predicates = new Map<string, Configured<PredicatePlugin> | undefined>()
  for (const alias of common.predicates ?? []) {
    const prefix = `predicates.${alias}.`
    checker.read(predicateSettings, prefix)
    predicates.set(alias, await checker.named('predicate', `${prefix}type`, prefix))
  }
  const steps: Step[] = []
  for (const alias of common.transforms ?? []) {
    const prefix = `transforms.${alias}.`
    const { predicate, negate } = checker.read(transformSettings, prefix)
    if (predicate !== undefined && !predicates.has(predicate)) {
      checker.refuse(`${prefix}predicate`, `${prefix}predicate names ${predicate}, which is not listed in predicates`)
    }
    if (predicate === undefined && negate) {
      checker.refuse(`${prefix}negate`, `${prefix}negate is set, but ${prefix}predicate is not`)
    }
    const transform = await checker.named('transform', `${prefix}type`, prefix)
    if (transform) steps.push({ ...transform, alias, negate, predicate: predicates.get(predicate ?? '') })
  }
  return steps
}
