import type { Plugin } from '../api/index.ts'
import gorseSink from '../connectors/gorse/index.ts'
import zeebeSink from '../connectors/zeebe/sink/index.ts'
import zeebeSource from '../connectors/zeebe/source/index.ts'
import formats from '../formats/index.ts'
import transforms from '../transforms/index.ts'

export { eventFormatConfig, isEventFormatKey } from '../formats/events/keys.ts'

export const builtIns = [gorseSink, zeebeSink, zeebeSource, ...formats, ...transforms] as Plugin[]
