import { ConfigError, type Entry, type Sink } from '../../api/index.ts'
import { Fifo } from '../fifo.ts'

const RENEW_KEYS_AFTER = 4000

/** An entry on its way to the target. `T` stands for the record that it came from. */
export class Parcel<T> {
  /** The parcels that were folded into this one, with its own original first. */
  merged?: Parcel<T>[]
  /** The next parcel of the same key, which waits for this one. */
  successor?: Parcel<T>
  taken = false
  /** Its place in the order of arrival, and that of the last parcel folded into it. */
  seq = 0
  lastSeq = 0
  /** Neighbours among the unfinished parcels of its group. */
  older?: Parcel<T>
  newer?: Parcel<T>

  constructor(
    public entry: Entry,
    readonly owner: T,
    /** Its index among the entries of its record. */
    readonly part: number,
    public bytes: number,
  ) {}
}

class Group<T> {
  /** Free to go, in order. */
  readonly ready = new Fifo<Parcel<T>>()
  lastOfKey = new Map<string, Parcel<T>>()
  oldest?: Parcel<T>
  newest?: Parcel<T>
  /** Earlier groups go first with all that had come by this point, which is fixed so that they cannot starve it. */
  horizon = 0
  private forgotten = 0

  /**
   * V8 links a Map's outgrown tables to their successors, so one that has grown old keeps every later parcel alive
   * until a full collection. A copy now and then cuts that chain.
   */
  forget(key: string): void {
    this.lastOfKey.delete(key)
    if (++this.forgotten < Math.max(RENEW_KEYS_AFTER, this.lastOfKey.size)) return
    this.lastOfKey = new Map(this.lastOfKey)
    this.forgotten = 0
  }
}

/** Decides which entries may be written together and when: keys, merges, groups and barriers (promise 4). */
export class EntryQueue<T> {
  private readonly groups = new Map<string | undefined, Group<T>>()
  /** A barrier that is not finished, and all that came after it. */
  private readonly held = new Fifo<Parcel<T>>()
  private unfinished = 0
  private seq = 0
  private dueSeq = 0

  constructor(
    private readonly sink: Pick<Sink, 'groups' | 'merge'>,
    private readonly limits: { entries: number; bytes: number },
  ) {
    for (const name of [...(sink.groups ?? []), undefined]) this.groups.set(name, new Group())
  }

  /** Whether entries have come since the last `flush`. */
  get hasFresh(): boolean {
    return this.seq > this.dueSeq
  }

  add(parcel: Parcel<T>): void {
    parcel.seq = parcel.lastSeq = ++this.seq
    if (this.held.size > 0 || parcel.entry.barrier) this.held.push(parcel)
    else this.admit(parcel)
  }

  /** Lets all that has come so far go, even in batches that are not full. */
  flush(): void {
    this.dueSeq = this.seq
  }

  /** The next batch that may be written, if there is one. */
  take(): Parcel<T>[] | undefined {
    let oldestBefore = Infinity
    for (const group of this.groups.values()) {
      const batch = this.takeFrom(group, oldestBefore)
      if (batch) return batch
      oldestBefore = Math.min(oldestBefore, group.oldest?.seq ?? Infinity)
    }
    const barrier = this.held.at(0)
    if (!barrier || barrier.taken || this.unfinished > 0) return undefined
    barrier.taken = true
    return [barrier]
  }

  /** Frees what waited for a parcel that was taken. */
  finish(parcel: Parcel<T>): void {
    if (parcel === this.held.at(0)) {
      this.held.shift()
      while (this.held.size > 0 && !this.held.at(0)!.entry.barrier) this.admit(this.held.shift()!)
      return
    }
    const { entry, older, newer, successor } = parcel
    const group = this.groupOf(entry)
    if (older) older.newer = newer
    else group.oldest = newer
    if (newer) newer.older = older
    else group.newest = older
    parcel.older = parcel.newer = parcel.successor = undefined
    this.unfinished--
    if (successor) group.ready.push(successor)
    else if (entry.key !== undefined) group.forget(entry.key)
  }

  private groupOf(entry: Entry): Group<T> {
    const group = this.groups.get(entry.group)
    if (!group) throw new ConfigError(`The sink made an entry of group ${entry.group}, which is not among its groups`)
    return group
  }

  private admit(parcel: Parcel<T>): void {
    const { key } = parcel.entry
    const group = this.groupOf(parcel.entry)
    const before = key === undefined ? undefined : group.lastOfKey.get(key)
    if (before && !before.taken && this.fold(before, parcel)) return
    if (key !== undefined) group.lastOfKey.set(key, parcel)
    if (before) before.successor = parcel
    else group.ready.push(parcel)
    parcel.older = group.newest
    if (group.newest) group.newest.newer = parcel
    else group.oldest = parcel
    group.newest = parcel
    this.unfinished++
  }

  private fold(earlier: Parcel<T>, later: Parcel<T>): boolean {
    const entry = this.sink.merge?.(earlier.entry, later.entry)
    if (!entry) return false
    if (entry.key !== later.entry.key || entry.group !== later.entry.group) {
      throw new ConfigError('A merged entry must keep the key and group of its parts')
    }
    earlier.merged ??= [new Parcel(earlier.entry, earlier.owner, earlier.part, earlier.bytes)]
    earlier.merged.push(later)
    earlier.entry = entry
    earlier.bytes = Math.max(earlier.bytes, later.bytes)
    earlier.lastSeq = later.seq
    return true
  }

  private takeFrom(group: Group<T>, oldestBefore: number): Parcel<T>[] | undefined {
    const { ready } = group
    const { entries, bytes } = this.limits
    if (ready.size === 0 || (ready.size < entries && ready.at(0)!.seq > this.dueSeq)) return undefined
    if (ready.at(0)!.seq > group.horizon) group.horizon = this.seq
    if (oldestBefore <= group.horizon) return undefined
    const batch: Parcel<T>[] = []
    let size = 0
    for (let next = ready.at(0); next && batch.length < entries && next.lastSeq < oldestBefore; next = ready.at(0)) {
      size += next.bytes
      if (size > bytes && batch.length > 0) break
      next.taken = true
      batch.push(ready.shift()!)
    }
    return batch.length > 0 ? batch : undefined
  }
}
