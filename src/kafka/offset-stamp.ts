import { createHash } from 'node:crypto'
import type { PartitionOffset } from './types.ts'

/*
 * Kafka stores an offset under its topic's name, so one that is committed just after the topic was recreated would
 * skip records of the new one. A commit's metadata therefore ends in `@<cluster>.<topic id>`, each as a short hash.
 */

const STAMP = /@[\w-]{8}\.[\w-]{8}$/

export function stampOf(clusterId: string, topicId: string): string {
  const hash = (id: string): string => createHash('sha256').update(id).digest('base64url').slice(0, 8)
  return `@${hash(clusterId)}.${hash(topicId)}`
}

export function stamped(offset: PartitionOffset, stamp = ''): PartitionOffset {
  return { ...offset, metadata: (offset.metadata ?? '') + stamp }
}

export function unstamped({ metadata: text = '', ...offset }: PartitionOffset): PartitionOffset {
  const metadata = text.replace(STAMP, '')
  return { ...offset, ...(metadata && { metadata }) }
}

/** An offset that was mirrored from another cluster counts in this one's topic, whatever the id was there. */
export function isOfDeletedTopic({ metadata = '' }: PartitionOffset, stamp = ''): boolean {
  const [cluster, topic] = STAMP.exec(metadata)?.[0].split('.') ?? []
  return stamp.startsWith(`${cluster}.`) && stamp !== `${cluster}.${topic}`
}
