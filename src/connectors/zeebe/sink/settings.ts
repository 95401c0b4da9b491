import type { Settings } from '../../../api/index.ts'
import { gatewaySettings } from '../gateway/settings.ts'
import { durationMs } from './duration.ts'
import { type Selector, compileSelector } from './selector.ts'

export const sinkSettings = {
  'message.path.messageName': {
    type: 'string',
    default: '$.messageName',
    parse: compileSelector,
    doc: "Where the message's name comes from.",
  },
  'message.path.correlationKey': {
    type: 'string',
    default: '$.correlationKey',
    parse: compileSelector,
    doc: 'Where the correlation key comes from.',
  },
  'message.path.variables': {
    type: 'string',
    default: '$.variables',
    keepBlank: true,
    parse: unlessBlank,
    doc: 'Where the variables come from. If the path is missing, the whole value is sent. Blank sends none.',
  },
  'message.path.timeToLive': {
    type: 'string',
    default: '$.timeToLive',
    keepBlank: true,
    parse: unlessBlank,
    doc: 'Where the time to live comes from, as milliseconds or an ISO 8601 duration. Blank always uses the default.',
  },
  'message.path.messageId': {
    type: 'string',
    parse: compileSelector,
    doc: 'Where the id comes from by which Zeebe spots a repeat. Unless set, `<topic>:<partition>:<offset>`.',
  },
  'zeebe.client.message.timeToLive': {
    type: 'string',
    default: 'PT1H',
    parse: durationMs,
    doc: 'The time to live of a message whose record has none, as milliseconds or an ISO 8601 duration.',
  },
  'message.max.in.flight': {
    type: 'int',
    default: 500,
    min: 1,
    max: 10_000,
    doc: 'The most messages that a task publishes at a time. Each correlation key has at most one.',
  },
  ...gatewaySettings,
} as const

export type SinkSettings = Settings<typeof sinkSettings>

function unlessBlank(text: string): Selector | undefined {
  return text.trim() === '' ? undefined : compileSelector(text)
}
