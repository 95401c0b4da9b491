import type { Plugin } from '../api/index.ts'
import { jsonConverter } from './json/json-converter.ts'
import { binaryConverters } from './simple/binary-converters.ts'
import { simpleHeaderConverter, stringConverter } from './simple/text-converters.ts'

const plugins: Plugin[] = [jsonConverter, stringConverter, simpleHeaderConverter, ...binaryConverters]

export default plugins
