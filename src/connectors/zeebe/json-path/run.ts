import { RecordError, type Value } from '../../../api/index.ts'

const MAX_WORK = 2_000_000

/** One reading of one document. Nested scans and filters can multiply work without end, so it is counted. */
export class Run {
  private work = 0
  private known: Map<Read, Value | undefined> | undefined

  constructor(readonly document: Value) {}

  spend(values: number): void {
    this.work += values
    if (this.work > MAX_WORK) throw new RecordError(`The path visits more than ${MAX_WORK} values`)
  }

  /** Pays for looking at one value, and more for long text. */
  inspect(value: Value | undefined): void {
    this.spend(1 + (typeof value === 'string' ? value.length >> 5 : 0))
  }

  /** Reads a `$` path inside a filter once, however many items are tested. */
  fromDocument(read: Read): Value | undefined {
    this.known ??= new Map()
    if (!this.known.has(read)) this.known.set(read, read(this.document, this))
    return this.known.get(read)
  }
}

/** Gives undefined if nothing is there. */
export type Read = (start: Value, run: Run) => Value | undefined
