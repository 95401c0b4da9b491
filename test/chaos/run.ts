// npm run test:chaos -- [--schedule short|long] [--seeds 1,2,3] [--only <part of a fault's name>] [--timed]
import { parseArgs } from 'node:util'
import { play } from './play.ts'
import { SCHEDULES } from './schedules.ts'
import { Tally } from './tally.ts'

const { values } = parseArgs({
  options: {
    schedule: { type: 'string', default: 'short' },
    seeds: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true, default: [''] },
    timed: { type: 'boolean', default: false },
  },
})
const seeds = values.seeds.split(',').map(Number)
const faults = SCHEDULES.get(values.schedule)?.filter(({ name }) => values.only.some((part) => name.includes(part)))
if (!faults?.length || !seeds.every(Number.isInteger)) {
  console.error("--schedule takes short or long, --seeds a list such as 1,2,3, and --only part of a fault's name")
  process.exit(2)
}

const tally = new Tally()
for (const seed of seeds) await tally.run(`seed ${seed}`, () => play(tally, { faults, seed, timed: values.timed }))
tally.finish()
