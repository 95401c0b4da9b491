import type { Problem, Settings } from '../../api/index.ts'

const STRATEGIES = ['TopicNameStrategy', 'RecordNameStrategy', 'TopicRecordNameStrategy'] as const

function parseStrategy(text: string): (typeof STRATEGIES)[number] {
  const simple = text.replace(/^io\.confluent\.kafka\.serializers\.subject\./, '').toLowerCase()
  const strategy = STRATEGIES.find((name) => name.toLowerCase() === simple)
  if (!strategy) throw new Error(`must be one of ${STRATEGIES.join(', ')}`)
  return strategy
}

export const avroSettings = {
  'schema.registry.url': {
    type: 'list',
    required: true,
    address: true,
    doc: 'Addresses of one Schema Registry, tried in turn.',
  },
  'basic.auth.credentials.source': {
    type: 'string',
    choices: ['URL', 'USER_INFO'],
    aliases: ['schema.registry.basic.auth.credentials.source'],
    doc: 'Where the user and password come from. If unset, `basic.auth.user.info`, or else the address.',
  },
  'basic.auth.user.info': {
    type: 'password',
    aliases: ['schema.registry.basic.auth.user.info'],
    doc: '`user:password`.',
  },
  'schema.registry.ssl.truststore.certificates': {
    type: 'string',
    aliases: ['schema.registry.ssl.truststore.location'],
    doc: 'A private CA, as PEM text or the path of a PEM file.',
  },
  'schema.registry.ssl.keystore.certificate.chain': {
    type: 'string',
    doc: 'A client certificate, as PEM text or a path.',
  },
  'schema.registry.ssl.keystore.key': { type: 'password', doc: 'Its key, as PEM text or a path.' },
  'http.read.timeout.ms': {
    type: 'int',
    default: 10_000,
    min: 1,
    doc: 'How long one request to the registry may take.',
  },
  'auto.register.schemas': {
    type: 'boolean',
    default: true,
    doc: "Whether writing registers a record's schema. If not, it must be there already.",
  },
  'use.latest.version': {
    type: 'boolean',
    default: false,
    doc: "With `auto.register.schemas=false`: write every record in the subject's latest schema, as of the task's first record.",
  },
  'use.schema.id': {
    type: 'int',
    default: -1,
    min: -1,
    doc: 'With `auto.register.schemas=false`: write every record in this schema.',
  },
  'normalize.schemas': {
    type: 'boolean',
    default: false,
    doc: 'Asks the registry to normalise a schema before comparing it.',
  },
  'key.subject.name.strategy': {
    type: 'string',
    default: 'TopicNameStrategy',
    parse: parseStrategy,
    doc: "A key's subject: `TopicNameStrategy`, `RecordNameStrategy` or `TopicRecordNameStrategy`, with or without Confluent's package.",
  },
  'value.subject.name.strategy': {
    type: 'string',
    default: 'TopicNameStrategy',
    parse: parseStrategy,
    doc: 'The same for a value.',
  },
  'connect.meta.data': {
    type: 'boolean',
    default: true,
    doc: 'Whether registered schemas carry the `connect.*` properties.',
  },
  'enhanced.avro.schema.support': {
    type: 'boolean',
    default: false,
    doc: "Whether a union's fields are named by full type names.",
  },
  'scrub.invalid.names': {
    type: 'boolean',
    default: false,
    doc: 'Whether names that Avro does not allow are rewritten rather than refused.',
  },
  'ignore.default.for.nullables': {
    type: 'boolean',
    default: false,
    doc: 'Whether a null is written as null where its field has a default.',
  },
  'schemas.cache.config': { type: 'int', default: 1000, min: 1, max: 100_000, doc: 'The most schemas kept compiled.' },
} as const

export type AvroSettings = Settings<typeof avroSettings>

/** No message quotes an address or the user info, since either may hold a password. */
export function checkAvroSettings(settings: AvroSettings): Problem[] {
  const problems: Problem[] = []
  const urls = settings['schema.registry.url']
  if (urls.length === 0 || !urls.every((url) => /^https?:\/\//i.test(url) && URL.canParse(url))) {
    problems.push({
      key: 'schema.registry.url',
      message: 'Each address must be a URL that starts with http:// or https://',
    })
  }
  const userInfo = settings['basic.auth.user.info']
  if (userInfo === undefined ? settings['basic.auth.credentials.source'] === 'USER_INFO' : !userInfo.includes(':')) {
    problems.push({ key: 'basic.auth.user.info', message: 'It must be given as user:password' })
  }
  const fixedBy =
    settings['use.schema.id'] >= 0 ? 'use.schema.id' : settings['use.latest.version'] && 'use.latest.version'
  if (fixedBy && settings['auto.register.schemas']) {
    problems.push({ key: fixedBy, message: 'It has no effect unless auto.register.schemas=false', warning: true })
  }
  return problems
}
