// Connectors that touch nothing, whatever their config says.
import { defineSink, defineSource, pause } from 'millrace'

export const sink = defineSink({ name: 'test.IdleSinkConnector', open: () => ({ prepare() {}, async write() {} }) })

export const source = defineSource({
  name: 'test.IdleSourceConnector',
  open: () => ({ run: ({ signal }) => pause(3_600_000, signal) }),
})
