// npm run test:load -- [--only backlog|churn] [--records 10000000] [--minutes 30]
import { parseArgs } from 'node:util'
import { backlog } from './load/backlog.ts'
import { churn } from './load/churn.ts'
import { Tally } from './tally.ts'

const { only, records, minutes } = parseArgs({
  options: {
    only: { type: 'string' },
    records: { type: 'string', default: '10000000' },
    minutes: { type: 'string', default: '30' },
  },
}).values
if (![undefined, 'backlog', 'churn'].includes(only) || !(Number(records) > 0 && Number(minutes) > 0)) {
  console.error('--only takes backlog or churn; --records and --minutes take positive numbers')
  process.exit(2)
}

const tally = new Tally()
if (only !== 'churn') await tally.run('backlog', () => backlog(tally, Number(records)))
if (only !== 'backlog') await tally.run('churn', () => churn(tally, Number(minutes)))
tally.finish()
