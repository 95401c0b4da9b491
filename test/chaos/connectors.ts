type Config = Record<string, string>
type Target = { readonly config: Config }

export function zeebeSink(zeebe: Target, topics: string, extra?: Config): Config {
  return { 'connector.class': 'io.zeebe.kafka.connect.ZeebeSinkConnector', topics, ...zeebe.config, ...extra }
}

export function zeebeSource(zeebe: Target, extra?: Config): Config {
  const source = { 'connector.class': 'io.zeebe.kafka.connect.ZeebeSourceConnector', 'job.record.value': 'variables' }
  return { ...source, ...zeebe.config, ...extra }
}

export function gorseSink(gorse: Target, topics: string, extra?: Config): Config {
  const sink = { 'connector.class': 'io.gorse.gorse4j.connect.GorseSinkConnector', 'gorse.entity': 'feedback' }
  return { ...sink, topics, ...gorse.config, ...extra }
}
