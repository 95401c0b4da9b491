import type { Distribution } from './distribution.ts'
import { type Family, counter, gauge } from './family.ts'
import { Recent } from './recent.ts'
import type { TaskSnapshot } from './snapshot.ts'

/** A window lasts as long as what it looks at. */
function windows(): (owner: object, since: number) => Recent {
  const known = new WeakMap<object, Recent>()
  return (owner, since) => known.get(owner) ?? known.set(owner, new Recent(since)).get(owner)!
}

const windowOfDistribution = windows()

/** Two families: the name with `avg` in place of its star, and with `max`. */
export function averageAndMax<Subject>(
  name: string,
  what: string,
  of: (subject: Subject) => Distribution,
  scale = 1,
): Family<Subject>[] {
  return (['avg', 'max'] as const).map((which) =>
    gauge(name.replace('*', which), `${what}: recent ${which === 'avg' ? 'average' : 'maximum'}.`, (subject) => {
      const distribution = of(subject)
      return windowOfDistribution(distribution, 0).read(distribution)[which] * scale
    }),
  )
}

export function totalAndRate(stem: string, what: string, field: 'read' | 'delivered'): Family<TaskSnapshot>[] {
  const windowOf = windows()
  return [
    counter(`${stem}_total`, `${what}.`, ({ stats }) => stats[field]),
    gauge(
      `${stem}_rate`,
      `${what}: recent number per second.`,
      ({ stats }) => windowOf(stats, stats.since).read({ count: stats[field], sum: 0, max: 0 }).rate,
    ),
  ]
}
