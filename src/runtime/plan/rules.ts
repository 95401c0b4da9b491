import type { Checker } from './checker.ts'
import { MAX_NAME_LENGTH, type SinkSettings, type SourceSettings } from './connector-settings.ts'
import { mentions } from './outline.ts'

// Rules that span the settings which all connectors share.

export function checkCommon(checker: Checker): void {
  const { name = '' } = checker.config
  if (name.length > MAX_NAME_LENGTH) checker.refuse('name', `The name is longer than ${MAX_NAME_LENGTH} characters`)
  // A URL cannot carry these, so the connector could never be read or deleted.
  if (/[\p{Cc}\p{Cs}]|^\.\.?$/u.test(name)) {
    checker.refuse('name', 'The name may not be . or .., or hold control characters or broken Unicode')
  }
}

/** Workers place tasks, and tell which settings are secret, without resolving providers. */
export function checkLiterals(checker: Checker, written: Checker['config']): void {
  for (const key of ['name', 'tasks.max', 'transforms', 'predicates', ...mentions(written).map(({ key }) => key)]) {
    if (written[key] !== checker.config[key]) checker.refuse(key, `${key} cannot come from a config provider`)
  }
}

export function checkSink(checker: Checker, sink: SinkSettings): void {
  const given = ['topics', 'topics.regex'].filter((key) => /[^\s,]/.test(checker.config[key] ?? ''))
  if (given.length === 0) checker.refuse('topics', 'Must configure one of topics or topics.regex')
  if (given.length === 2) {
    checker.refuse('topics', 'topics and topics.regex are mutually exclusive options, but both are set.')
  }
  const deadLetters = sink['errors.deadletterqueue.topic.name']
  if (deadLetters && (sink.topics?.includes(deadLetters) || sink['topics.regex']?.matches(deadLetters))) {
    checker.refuse(given[0]!, `The dead-letter topic ${deadLetters} may not be among those read through ${given[0]}`)
  }
}

export function checkSource(checker: Checker, source: SourceSettings): void {
  if (source['exactly.once.support'] === 'required') {
    checker.refuse(
      'exactly.once.support',
      'exactly.once.support=required is not supported: sources deliver at least once',
    )
  }
}
