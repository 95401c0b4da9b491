import { LRUCache } from 'lru-cache'
import type { Awaitable } from '../../api/index.ts'

/** Remembers what `load` gave, and then answers without a promise. Callers share a load, and a failure is forgotten. */
export class AsyncCache<K extends string | number, V extends object | number> {
  private readonly entries: LRUCache<K, V | Promise<V>>

  constructor(max: number) {
    this.entries = new LRUCache({ max })
  }

  get(key: K, load: (key: K) => Promise<V>): Awaitable<V> {
    const known = this.entries.get(key)
    if (known !== undefined) return known
    const loading = load(key)
    this.entries.set(key, loading)
    loading.then(
      (value) => this.entries.set(key, value),
      () => this.entries.delete(key),
    )
    return loading
  }
}
