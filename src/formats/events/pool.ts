import type { Closeable } from '../../api/index.ts'

interface Lease<T> {
  readonly instance: T
  release(): Promise<void>
}

/** Shares instances by key. One is opened for its first user, and closed when its last user lets go. */
export class Pool<T extends Closeable> {
  private readonly shared = new Map<string, { readonly opening: Promise<T>; users: number }>()

  async lease(key: string, open: () => Promise<T>): Promise<Lease<T>> {
    const entry = this.shared.get(key) ?? { opening: open(), users: 0 }
    this.shared.set(key, entry)
    entry.users++
    const leave = (): boolean => --entry.users === 0 && this.shared.delete(key)
    try {
      const instance = await entry.opening
      return {
        instance,
        async release() {
          if (leave()) await instance.close?.()
        },
      }
    } catch (error) {
      leave()
      throw error
    }
  }
}
