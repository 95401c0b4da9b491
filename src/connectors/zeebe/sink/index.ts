import { RecordError, RetriableError, defineSink, parseJson } from '../../../api/index.ts'
import { GrpcError } from '../gateway/errors.ts'
import { checkGateway } from '../gateway/settings.ts'
import { type Message, checkConstants, compileMapping } from './message.ts'
import { sinkSettings } from './settings.ts'

export default defineSink({
  name: 'io.zeebe.kafka.connect.ZeebeSinkConnector',
  doc: 'Publishes each record as a Zeebe message, in order for each correlation key.',
  settings: sinkSettings,
  check: (settings) => [...checkGateway(settings), ...checkConstants(settings)],
  async open(settings, context) {
    const { openGateway } = await import('../gateway/gateway.ts')
    const gateway = await openGateway(settings, context)
    const countDuplicate = context.counter('zeebe_duplicate_messages', 'Messages that Zeebe already had')
    return {
      batch: { entries: 1, inFlight: settings['message.max.in.flight'] },
      prepare: compileMapping(settings),
      sizeOf: ({ name, correlationKey, variables = '' }: Message) =>
        name.length + correlationKey.length + variables.length,
      write: ([message]: readonly Message[], signal: AbortSignal) =>
        gateway.publishMessage(message!, signal).catch((error: unknown) => {
          if (!(error instanceof GrpcError)) throw error
          if (error.code !== 'ALREADY_EXISTS') throw classify(error)
          countDuplicate()
        }),
      test: (signal: AbortSignal) => gateway.topology(signal),
      describe: ({ name, correlationKey, timeToLive, messageId = '', variables }: Message) => ({
        name,
        correlationKey,
        timeToLive,
        messageId,
        variables: variables ? parseJson(variables) : null,
      }),
      close: () => gateway.close(),
    }
  },
})

/** A call of unknown outcome is retriable too, because its repeat carries the same message id. */
function classify(error: GrpcError): Error {
  if (error.retriable) return new RetriableError(error.message, { cause: error })
  // A wrong tenant has the code of bad content, but would send every record to the dead-letter topic.
  const isBadContent = error.code === 'INVALID_ARGUMENT' && !/tenant identifier|multi-tenancy/i.test(error.details)
  return isBadContent || error.tooLarge ? new RecordError(error.message, { cause: error }) : error
}
