import { defineSink } from '../../api/index.ts'
import { checkSettings } from './check.ts'
import { settings } from './settings.ts'

export default defineSink({
  name: 'io.gorse.gorse4j.connect.GorseSinkConnector',
  doc: 'Writes users, items and feedback to the Gorse recommender.',
  settings,
  check: checkSettings,
  async open(values, context) {
    const { openSink } = await import('./sink.ts')
    return openSink(values, context)
  },
})
