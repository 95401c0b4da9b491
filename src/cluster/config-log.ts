import { EventEmitter } from 'node:events'
import type { ClientOptions } from '../kafka/index.ts'
import { type ConfigEvent, decodeEvent } from './config-records.ts'
import { ConfigState } from './config-state.ts'
import { FollowedLog } from './followed-log.ts'
import { jsonHandler } from './json-record.ts'

/** Marks the last record of a write, so that its writer can tell whether it landed. */
export const WRITE_HEADER = 'millrace.write'

/** Follows the config topic. Listeners hear only of what is written after the replay at start-up. */
export class ConfigLog extends EventEmitter<{ event: [ConfigEvent]; write: [id: string]; progress: [] }> {
  readonly state = new ConfigState()
  readonly log: FollowedLog
  private replayed = false

  constructor(client: ClientOptions, topic: string) {
    super()
    const handler = jsonHandler(client.log, (record, offset, headers) => {
      const event = decodeEvent(record)
      if (event) this.state.apply(event, offset)
      if (event && this.replayed) this.emit('event', event)
      const id = headers.find((header) => header.key === WRITE_HEADER)?.value
      if (id) this.emit('write', id.toString())
    })
    this.log = new FollowedLog(client, topic, handler, (next) => {
      this.state.offset = next - 1
      if (this.replayed) this.emit('progress')
    })
  }

  async replay(signal: AbortSignal): Promise<void> {
    await this.log.catchUp(signal)
    this.replayed = true
  }
}
