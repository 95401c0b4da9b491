import type { WorkerSnapshot } from './snapshot.ts'

/** Serves what the worker and its tasks have counted. Nothing is loaded or computed until a scrape asks. */
export class Metrics {
  readonly contentType = 'text/plain; version=0.0.4; charset=utf-8'
  private running?: Promise<Buffer>

  constructor(private readonly snapshot: () => WorkerSnapshot) {}

  /** Scrapes that overlap share one answer, so that a crowd of them costs no more than one. */
  scrape(): Promise<Buffer> {
    return (this.running ??= import('./exposition.ts')
      .then(({ expose }) => expose(this.snapshot()))
      .finally(() => (this.running = undefined)))
  }
}
