import { SINK, SOURCE } from '../../support/java-connect/twins.ts'
import type { Difference } from './differences.ts'
import type { Request } from './side.ts'

export interface Step extends Request {
  /** Before the request, both workers must have a connector and its tasks in these states. */
  readonly after?: readonly [name: string, states: string]
  /** The answer takes a moment to match this, so the request is repeated until it does. */
  readonly until?: RegExp
  /** The difference that shows here, apart from those that may show anywhere. */
  readonly differs?: Difference
  /** Java's status code and ours, where that difference changes the whole answer. */
  readonly codes?: readonly number[]
}

const SINK_AT = '/connectors/sink-$ID'
const SOURCE_AT = '/connectors/source-$ID'
const VALIDATE = 'PUT /connector-plugins/LineSinkConnector/config/validate'
const ROUTER = { transforms: 't', 'transforms.t.type': 'org.apache.kafka.connect.transforms.RegexRouter' }
const JSON_TYPE = { headers: { 'content-type': 'application/json' } }
const TEXT_TYPE = { headers: { 'content-type': 'text/plain' } }
const ORIGIN = { origin: 'https://console.example' }
const PREFLIGHT = {
  ...ORIGIN,
  'access-control-request-method': 'PUT',
  'access-control-request-headers': 'Content-Type',
}

const running = { after: ['sink-$ID', 'RUNNING RUNNING RUNNING'] } as const
const runningOne = { after: ['sink-$ID', 'RUNNING RUNNING'] } as const
const failed = { after: ['sink-$ID', 'RUNNING FAILED'] } as const
const shows = (differs: Difference, ...codes: number[]): Partial<Step> => ({ differs, codes })
const wording = shows('Wording')
const mistake = shows("A client's mistake", 500, 400)
const settings = shows('Descriptions of settings')

const send = (line: string, body: unknown, rest?: Partial<Step>): Step => ({ line, body, ...rest })
const ask = (line: string, rest?: Partial<Step>): Step => ({ line, ...rest })

function sinkAt(offset: unknown, partition: object = { kafka_topic: 'topic-$ID', kafka_partition: 0 }): object {
  return { offsets: [{ partition, offset }] }
}

/** The requests, in order. The source writes three records to the topic that the sink reads. */
export function script(file: string): Record<string, Step[]> {
  const sink = { 'connector.class': SINK, topics: 'topic-$ID', file }
  const source = { 'connector.class': SOURCE, topic: 'topic-$ID', count: '3' }
  const post = (body: unknown, rest?: Partial<Step>): Step => send('POST /connectors', body, rest)
  const bad = (config: object, rest = wording): Step => post({ name: 'bad-$ID', config: { ...sink, ...config } }, rest)
  const stopped = (name: unknown, rest?: Partial<Step>): Step =>
    post({ name, config: source, initial_state: 'STOPPED' }, rest)
  const patch = (body: object, rest?: Partial<Step>): Step => send(`PATCH ${SINK_AT}/config`, body, rest)
  const alterSink = (body: unknown, rest?: Partial<Step>): Step => send(`PATCH ${SINK_AT}/offsets`, body, rest)
  const alterSource = (body: unknown, rest?: Partial<Step>): Step => send(`PATCH ${SOURCE_AT}/offsets`, body, rest)
  const validate = (config: object, rest = settings): Step => send(VALIDATE, { name: 'v', ...sink, ...config }, rest)
  const setLevel = (path: string, level?: string, rest?: Partial<Step>): Step =>
    send(`PUT /admin/loggers/${path}`, { level }, rest)

  return {
    'the worker': [
      ask('GET /', shows('`GET /`')),
      ask('GET /health'),
      ...['/health/live', '/health/ready', '/metrics', '/openapi.json', '/caller', '/progress'].map((path) =>
        ask(`GET ${path}`, shows('More routes', 404, 200)),
      ),
      ask('GET /connectors'),
      ask('GET /connectors/'),
      ask('GET /connectors?expand=status'),
      ask('GET /connectors', JSON_TYPE),
      ask('GET /connectors', { ...TEXT_TYPE, ...shows('Media types', 415, 200) }),
      ask('GET /connectors', { headers: { accept: 'application/json' } }),
      ask('GET /connectors', { headers: { accept: 'text/html' }, ...shows('Media types', 406, 200) }),
      ask('HEAD /connectors'),
      ask('GET /nothing'),
      ask('GET /connectors/x/tasks-config'),
      ask('DELETE /connectors//offsets', wording),
      ask('GET /connectors/%zz', wording),
      ask('DELETE /connectors'),
      ask('POST /connectors/x/config'),
      ask('GET /connectors/x/pause'),
    ],
    browsers: [
      ask('GET /connectors', { headers: ORIGIN }),
      ask('GET /connectors/none', { headers: ORIGIN }),
      ask('OPTIONS /connectors/x/config', { headers: PREFLIGHT, ...shows('`OPTIONS`') }),
      ask('GET /connectors', { headers: { origin: 'https://other.example' }, ...shows('Foreign pages', 200, 403) }),
      ask('GET /connectors', { headers: { host: 'other.example' }, ...shows('Foreign pages', 200, 403) }),
    ],
    'a connector that is not there': [
      ...['', '/config', '/status', '/tasks', '/tasks/0/status', '/tasks/x/status', '/topics', '/offsets'].map((path) =>
        ask(`GET /connectors/none${path}`),
      ),
      ask('GET /connectors/none/tasks/-1/status', wording),
      ...['pause', 'resume', 'stop', 'topics/reset'].map((path) => ask(`PUT /connectors/none/${path}`)),
      ...['restart', 'restart?includeTasks=true', 'tasks/0/restart'].map((path) =>
        ask(`POST /connectors/none/${path}`),
      ),
      ask('DELETE /connectors/none'),
      ask('DELETE /connectors/none/offsets'),
      send('PATCH /connectors/none/offsets', sinkAt(null)),
      send('PATCH /connectors/none/config', { label: 'x' }),
    ],
    'bad bodies': [
      ask('POST /connectors', { ...JSON_TYPE, ...mistake }),
      ...['{"name":', '[]', 'null', '{}', '{"name":"bad-$ID"}'].map((text) => post(text, mistake)),
      post({ name: 'bad-$ID', config: sink, extra: 1 }, mistake),
      post({ name: 'bad-$ID', config: sink, initial_state: 'ASLEEP' }, mistake),
      post({ name: 'bad-$ID', config: {} }, wording),
      post({ config: sink }, wording),
      post({ config: { ...sink, name: 'bad-$ID' } }),
      post('{}', { ...TEXT_TYPE, ...wording }),
      ask('PUT /connectors/none/pause', { ...TEXT_TYPE, ...shows('Media types', 415, 404) }),
      ask('PUT /connectors/bad-$ID/config', { ...JSON_TYPE, ...mistake }),
      send('PUT /connectors/bad-$ID/config', { name: 'bad-$ID', config: sink }, mistake),
      send('PUT /connectors/bad-$ID/config', { ...sink, name: 'other' }),
      bad({ label: ['a'] }, mistake),
      bad({ name: 'other' }, {}),
    ],
    'bad configs': [
      bad({ 'connector.class': 'NoSuchConnector' }),
      bad({ file: undefined }),
      bad({ topics: undefined }),
      bad({ 'topics.regex': 'a.*' }),
      bad({ topics: undefined, 'topics.regex': '(' }),
      bad({ topics: 'a,a' }),
      bad({ 'tasks.max': '0' }),
      bad({ 'tasks.max': 'many' }),
      bad({ broken: 'maybe' }),
      bad({ 'errors.tolerance': 'some' }),
      bad({ 'errors.deadletterqueue.topic.name': 'topic-$ID' }),
      bad({ 'value.converter': 'NoSuchConverter' }),
      bad({ transforms: 't' }),
      bad(ROUTER),
      ...['', '  ', 'a\u0001b'].map((name) => stopped(name, wording)),
      ask('GET /connectors'),
    ],
    'creating and reading': [
      post({ name: ' source-$ID ', config: { ...source, count: 3, 'errors.log.enable': true } }),
      post({ name: 'source-$ID', config: source }, { after: ['source-$ID', 'RUNNING RUNNING'] }),
      send(`PUT ${SINK_AT}/config`, { ...sink, 'tasks.max': '2' }),
      ask(`GET ${SINK_AT}/status`, running),
      ...['', '/status/', '/config'].map((path) => ask(`GET ${SOURCE_AT}${path}`)),
      ...['', '/config', '/tasks/1/status', '/tasks/2/status'].map((path) => ask(`GET ${SINK_AT}${path}`)),
      ask(`GET ${SINK_AT}/tasks`, shows('Task configs')),
      ask(`GET ${SOURCE_AT}/tasks`, shows('Task configs')),
      ...['', '?expand=info', '?expand=status&expand=info', '?expand=other'].map((query) =>
        ask(`GET /connectors${query}`),
      ),
      ask(`GET ${SINK_AT}/topics`, { until: /topic-/ }),
      ask(`GET ${SOURCE_AT}/topics`, { until: /topic-/ }),
      ask(`GET ${SOURCE_AT}/offsets`, { until: /n3/ }),
      ask(`GET ${SINK_AT}/offsets`, { until: /"kafka_offset":3/ }),
      ask(`PUT ${SINK_AT}/topics/reset`),
      ask(`GET ${SINK_AT}/topics`, { until: /\[\]/ }),
      send(`POST ${SINK_AT}/tasks`, [], wording),
      send(`PUT ${SINK_AT}/fence`, {}, wording),
    ],
    'pausing and restarting': [
      ask(`PUT ${SINK_AT}/pause`, JSON_TYPE),
      ask(`GET ${SINK_AT}/status`, { after: ['sink-$ID', 'PAUSED PAUSED PAUSED'] }),
      ask(`PUT ${SINK_AT}/pause`),
      ask(`PUT ${SINK_AT}/resume`),
      ask(`POST ${SINK_AT}/restart?onlyFailed=true`, running),
      ask(`POST ${SINK_AT}/restart?includeTasks=true&onlyFailed=true`, running),
      ...['', '?includeTasks=false&onlyFailed=false&forward=true', '?includeTasks=maybe'].map((query) =>
        ask(`POST ${SINK_AT}/restart${query}`, running),
      ),
      ask(`POST ${SINK_AT}/tasks/1/restart`, running),
      ask(`POST ${SINK_AT}/tasks/2/restart`),
      ask(`POST ${SINK_AT}/tasks/x/restart`),
      ask(`POST ${SINK_AT}/tasks/-1/restart`, wording),
      ask(`POST ${SINK_AT}/restart?includeTasks=TRUE`, running),
    ],
    'changing a config': [
      send(`PUT ${SINK_AT}/config`, { ...sink, name: 'sink-$ID', broken: 'true' }, running),
      ask(`GET ${SINK_AT}/status`, { ...failed, ...shows('Traces') }),
      ask(`GET ${SINK_AT}/tasks/0/status`, shows('Traces')),
      ask(`POST ${SINK_AT}/restart?includeTasks=true&onlyFailed=true`, shows('Traces')),
      patch({ broken: 'maybe' }, { ...failed, ...wording }),
      send(`PATCH ${SINK_AT}/config`, '{"broken":null,"absent":null,"label":1.50}'),
      patch({}, runningOne),
      patch({ secret: 'open sesame' }, shows('Secrets')),
      ask(`GET ${SINK_AT}/config`, shows('Secrets')),
      patch({ secret: null, lable: 'x' }, shows('Warnings')),
      patch({ lable: null }),
      patch({ name: 'other' }, shows('Names', 200, 400)),
      send(`PUT ${SINK_AT}/config`, sink),
    ],
    offsets: [
      alterSink(sinkAt({ kafka_offset: 1 }), wording),
      ask(`DELETE ${SINK_AT}/offsets`, wording),
      ask(`PUT ${SINK_AT}/stop`, runningOne),
      ask(`PUT ${SOURCE_AT}/stop`),
      ask(`GET ${SINK_AT}/status`, { after: ['sink-$ID', 'STOPPED'] }),
      ask(`GET ${SOURCE_AT}`, { after: ['source-$ID', 'STOPPED'] }),
      ask(`GET ${SINK_AT}/tasks`),
      ask(`POST ${SINK_AT}/tasks/0/restart`, shows("A client's mistake", 409, 404)),
      alterSink(sinkAt({ kafka_offset: 1 })),
      ask(`GET ${SINK_AT}/offsets`),
      alterSink(sinkAt({ kafka_offset: '2' }, { kafka_topic: 'topic-$ID', kafka_partition: '0' })),
      ask(`GET ${SINK_AT}/offsets`),
      ...[{}, { offsets: [] }, { offsets: [{ offset: {} }] }, sinkAt({}), sinkAt({ kafka_offset: 'x' })].map((body) =>
        alterSink(body, wording),
      ),
      alterSink(sinkAt({ kafka_offset: 1 }, { kafka_topic: 'topic-$ID' }), wording),
      alterSink(sinkAt({ kafka_offset: 1 }, { kafka_partition: 0 }), wording),
      alterSink(sinkAt({ kafka_offset: -1 }), mistake),
      alterSink(sinkAt(null)),
      ask(`GET ${SINK_AT}/offsets`),
      ask(`DELETE ${SINK_AT}/offsets`),
      ask(`DELETE ${SINK_AT}/offsets`),
      alterSource(
        '{"offsets":[{"partition":{"b":1,"a":"x"},"offset":{"big":9223372036854775807,"f":1.5,"t":true,"n":null}}]}',
      ),
      ask(`GET ${SOURCE_AT}/offsets`),
      alterSource({ offsets: [{ partition: { a: 'x', b: 1 }, offset: null }] }),
      ask(`GET ${SOURCE_AT}/offsets`),
      alterSource({ offsets: [{ partition: { a: 'x' }, offset: { nested: {} } }] }, mistake),
      ask(`DELETE ${SOURCE_AT}/offsets`),
      ask(`GET ${SOURCE_AT}/offsets`),
    ],
    deleting: [
      ask(`POST ${SINK_AT}/restart?includeTasks=true`),
      ask(`DELETE ${SINK_AT}`, { after: ['sink-$ID', 'STOPPED'] }),
      ask(`DELETE ${SOURCE_AT}`),
      ask(`GET ${SINK_AT}`),
      ask(`GET ${SINK_AT}/status`, { until: /No status/ }),
    ],
    'initial states': [
      post({ name: 'p-$ID', config: sink, initial_state: 'paused' }),
      ask('GET /connectors/p-$ID/status', { until: /PAUSED/, ...shows('Paused from the start') }),
      ask('PUT /connectors/p-$ID/resume'),
      ask('DELETE /connectors/p-$ID', { after: ['p-$ID', 'RUNNING RUNNING'] }),
      post({ name: 'short', config: { ...source, 'connector.class': 'CountSource' }, initial_state: 'STOPPED' }),
      ask('GET /connectors/short/status', { after: ['short', 'STOPPED'] }),
    ],
    'names and limits': [
      stopped('a b ü+?#&:'),
      ask('GET /connectors/a%20b%20%C3%BC+%3F%23&:/config'),
      ask('DELETE /connectors/a%20b%20%C3%BC%2B%3F%23%26%3A'),
      stopped(17),
      ask('DELETE /connectors/17'),
      send('PUT /connectors/%20c%20/config', { ...source, count: '0' }),
      ask('DELETE /connectors/%20c%20'),
      ...['a/b', '50%', 'a\\b'].flatMap((name) => [
        stopped(name),
        ask(`DELETE /connectors/${encodeURIComponent(name)}`, shows('Names', 400, 204)),
      ]),
      stopped('{x}', shows('Names', 500, 201)),
      ask('DELETE /connectors/%7Bx%7D'),
      bad({ label: null }, shows('Null values', 201, 400)),
      stopped('..', shows('Names', 201, 400)),
      stopped('n'.repeat(1001), shows('Limits', 201, 400)),
      post(
        { name: 'many', config: { ...source, 'tasks.max': 1001 }, initial_state: 'STOPPED' },
        shows('Limits', 201, 400),
      ),
      validate({ label: 'x'.repeat(512 << 10) }, shows('Limits', 200, 413)),
    ],
    plugins: [
      ask('GET /connector-plugins', shows('Plugins')),
      ask('GET /connector-plugins/?connectorsOnly=false', shows('Plugins')),
      ...[
        `${SINK}/config`,
        'CountSource/config?version=1.0.0',
        'RegexRouter/config',
        'JsonConverter/config',
        'TopicNameMatches/config',
      ].map((path) => ask(`GET /connector-plugins/${path}`, settings)),
      ask('GET /connector-plugins/CountSource/config?version=%5B1.0,2.0)', shows('Plugins', 200, 400)),
      ask('GET /connector-plugins/CountSource/config?version=9', wording),
      ask('GET /connector-plugins/NoSuch/config'),
      validate({}),
      validate({ secret: 'open sesame', 'tasks.max': '2' }),
      validate({ name: undefined, file: undefined }),
      validate({ 'tasks.max': '0', broken: 'maybe' }),
      validate({ ...ROUTER, 'transforms.t.regex': 'a' }),
      validate({ 'connector.class': SOURCE }, {}),
      validate({ 'connector.class': undefined }, mistake),
      send('PUT /connector-plugins/NoSuch/config/validate', { 'connector.class': 'NoSuch' }, mistake),
      send('PUT /connector-plugins/LineSink/config/validate', { ...sink, name: 'v' }, settings),
      ask(VALIDATE, { ...JSON_TYPE, ...mistake }),
    ],
    loggers: [
      ask('GET /admin/loggers', shows('Loggers')),
      ask('GET /admin/loggers/root'),
      ask('GET /admin/loggers/no.such'),
      setLevel('some.name', 'debug'),
      ask('GET /admin/loggers/some.name'),
      setLevel('some.name', 'DEBUG'),
      setLevel('some', 'ERROR'),
      setLevel('some.name?scope=cluster', 'TRACE'),
      ask('GET /admin/loggers/some.name', { until: /TRACE/ }),
      setLevel('some.name?scope=other', 'INFO'),
      setLevel('some.name', 'ALL'),
      setLevel('some.name', 'LOUD'),
      setLevel('some.name', undefined, wording),
    ],
  }
}
