import { rfc3339 } from './attributes.ts'

const KIE_TIME = /^\d{4}-\d\d-\d\dT(0[1-9]|1[0-2]):\d\d:\d\d\.\d{3}[+-]\d{4}$/
const HOUR_MS = 3_600_000
/** KIE stamps the event and the record one after the other. This allows for a slow send or a broker's own clock. */
const SLACK_MS = 300_000

/**
 * KIE writes a 12-hour clock with no AM or PM, so 15:04 is `03:04` and 00:30 is `12:30`. Gives the text with the other
 * hour if that is when the record was made.
 */
export function withTrueHour(time: string, recordTimestamp: number): string {
  const hour = Number(KIE_TIME.exec(time)?.[1])
  if (Number.isNaN(hour)) return time
  const other = (hour + 12) % 24
  const otherMs = Date.parse(rfc3339(time)!) + (other - hour) * HOUR_MS
  if (!(Math.abs(otherMs - recordTimestamp) <= SLACK_MS)) return time
  return `${time.slice(0, 11)}${String(other).padStart(2, '0')}${time.slice(13)}`
}
