import { defineSource } from '../../../api/index.ts'
import { checkSource, sourceSettings } from './settings.ts'

export default defineSource({
  name: 'io.zeebe.kafka.connect.ZeebeSourceConnector',
  doc: 'Takes jobs from Zeebe, stores each as a Kafka record, and then completes it.',
  settings: sourceSettings,
  check: checkSource,
  async open(settings, context) {
    const { openSource } = await import('./source.ts')
    return openSource(settings, context)
  },
})
