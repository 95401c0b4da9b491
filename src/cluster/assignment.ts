/** Places tasks on workers. Pure, so that any leader reaches the same result from the same reports. */

export interface Job {
  /** `<connector>-<index>`. */
  readonly id: string
  readonly connector: string
  readonly needs: readonly string[]
}

interface Candidate {
  readonly id: string
  readonly plugins: ReadonlySet<string>
  /** The jobs that it has now. */
  readonly owned: readonly string[]
}

class Load {
  readonly jobs = new Set<Job>()
  private readonly perConnector = new Map<string, number>()

  constructor(readonly worker: Candidate) {}

  canRun(job: Job): boolean {
    return job.needs.every((need) => this.worker.plugins.has(need))
  }

  siblings(job: Job): number {
    return this.perConnector.get(job.connector) ?? 0
  }

  add(job: Job): void {
    this.jobs.add(job)
    this.perConnector.set(job.connector, this.siblings(job) + 1)
  }

  give(job: Job, to: Load): void {
    this.jobs.delete(job)
    this.perConnector.set(job.connector, this.siblings(job) - 1)
    to.add(job)
  }
}

/**
 * Gives each job's worker; a job that no worker has the plugins for is left out. Loads differ by at most one, as far
 * as plugins allow, with the fewest moves. Where there is a choice, one connector's jobs go to different workers.
 */
export function place(jobs: readonly Job[], workers: readonly Candidate[]): Map<string, string> {
  const loads = workers.toSorted((a, b) => (a.id < b.id ? -1 : 1)).map((worker) => new Load(worker))
  const free = keepOwned(jobs, loads)
  const choices = new Map([...free].map((job) => [job, loads.filter((load) => load.canRun(job))]))
  for (const [job, able] of [...choices].sort(([, a], [, b]) => a.length - b.length)) {
    least(able, (load) => load.jobs.size * jobs.length + load.siblings(job))?.add(job)
  }
  for (let moved = true; moved;) moved = levelOnce(loads, free)
  spread(loads, free)
  return new Map(loads.flatMap((load) => [...load.jobs].map((job) => [job.id, load.worker.id])))
}

/** Gives the jobs that have no owner. */
function keepOwned(jobs: readonly Job[], loads: readonly Load[]): Set<Job> {
  const free = new Map(jobs.map((job) => [job.id, job]))
  for (const load of loads) {
    for (const id of load.worker.owned) {
      const job = free.get(id)
      if (job && load.canRun(job) && free.delete(id)) load.add(job)
    }
  }
  return new Set(free.values())
}

/** Moves one job from the busiest worker that can spare one to the idlest that can take it. */
function levelOnce(loads: readonly Load[], moving: Set<Job>): boolean {
  const byLoad = loads.toSorted((a, b) => a.jobs.size - b.jobs.size)
  for (const from of byLoad.toReversed()) {
    for (const to of byLoad) {
      if (from.jobs.size - to.jobs.size < 2) break
      const able = [...from.jobs].filter((job) => to.canRun(job))
      // A job that moves anyway costs nothing more.
      const job = least(able, (each) => to.siblings(each) - from.siblings(each) - (moving.has(each) ? 1e6 : 0))
      if (!job) continue
      from.give(job, to)
      moving.add(job)
      return true
    }
  }
  return false
}

/** Swaps jobs that move anyway, where that parts a connector's jobs without crowding another's. */
function spread(loads: readonly Load[], moving: ReadonlySet<Job>): void {
  const movingOn = (load: Load): Job[] => [...load.jobs].filter((job) => moving.has(job))
  for (const from of loads) {
    for (const job of movingOn(from)) {
      for (const to of loads.filter((load) => load.canRun(job) && from.siblings(job) - load.siblings(job) >= 2)) {
        const other = movingOn(to).find((each) => from.canRun(each) && from.siblings(each) < to.siblings(each))
        if (!other) continue
        from.give(job, to)
        to.give(other, from)
        break
      }
    }
  }
}

function least<T>(items: readonly T[], cost: (item: T) => number): T | undefined {
  let best: T | undefined
  let lowest = Infinity
  for (const item of items) {
    const price = cost(item)
    if (price < lowest) [best, lowest] = [item, price]
  }
  return best
}
