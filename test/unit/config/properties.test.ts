import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { configFromEnvironment } from '../../../src/config/environment.ts'
import { readProperties } from '../../../src/config/properties.ts'
import { tempDir } from '../../support/cleanup.ts'

const file = join(tempDir(), 'worker.properties')

function read(content: string | Buffer) {
  writeFileSync(file, content)
  return readProperties(file)
}

describe('a properties file', () => {
  const clean = '# Zürich\ngroup.id=café\nlist=a,\\\n  b\njaas=x \\\ny\npath=C:\\\\\n'

  test.each([
    ['clean', clean],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['trailing spaces, after a continuing backslash too', clean.replaceAll('\n', ' \t\r\n')],
    ['\\u escapes', clean.replace('é', '\\u00e9')],
  ])('reads the same with %s', async (_, content) => {
    expect(await read(content)).toEqual({ 'group.id': 'café', list: 'a,b', jaas: 'x y', path: 'C:\\' })
  })

  test('keeps an escaped space at the end of a value', async () => {
    expect(await read('a=b\\ \nc=d')).toEqual({ a: 'b ', c: 'd' })
  })

  test('holds __proto__ as an ordinary key', async () => {
    expect(Object.entries(await read('__proto__=x'))).toEqual([['__proto__', 'x']])
  })

  test.each(['latin1', 'utf16le'] as const)('names the cause when it is saved as %s', async (encoding) => {
    await expect(read(Buffer.from('\xFF=café', encoding))).rejects.toThrow('it is not UTF-8 text')
  })

  test('names the line of a bad escape, without quoting it', async () => {
    await expect(read('a=b\npassword=C:\\users')).rejects.toThrow(
      new Error(`Cannot read ${file}: a malformed \\u escape at line 2. Write a backslash as \\\\`),
    )
  })

  test('is refused in one line when missing, a pipe or too large', async () => {
    const pipe = join(tempDir(), 'pipe')
    execFileSync('mkfifo', [pipe])
    await expect(readProperties(`${file}.gone`)).rejects.toThrow(/^Cannot read \S+: no such file or directory$/)
    await expect(readProperties(pipe)).rejects.toThrow('not a regular file')
    await expect(read('a'.repeat(5 << 20))).rejects.toThrow('larger than 4 MB')
  })
})

describe('the environment', () => {
  test.each([
    ['CONNECT_BOOTSTRAP_SERVERS', 'bootstrap.servers'],
    ['CONNECT_A__B___C_D', 'a_b-c.d'],
    ['CONNECT_Group_Id', 'group.id'],
    ['CONNECT_ORG_KIE_SERVER_JBPM___KAFKA_EXT_EVENTREADERCLASS', 'org.kie.server.jbpm-kafka.ext.eventReaderClass'],
    ['CONNECT_rest_auth_user_OPS_token', 'rest.auth.user.OPS.token'],
    ['CONNECT_LOG4J_ROOT_LOGLEVEL', 'log.level'],
    ['CONNECT_REST_PORT', 'rest.port'],
  ])('gives %s as %s', (name, key) => {
    expect(configFromEnvironment({ [name]: '9183\r', HOME: '/' })).toEqual({ config: { [key]: '9183' }, warnings: [] })
  })

  test('keeps a blank value', () => {
    const { config } = configFromEnvironment({ CONNECT_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM: '' })
    expect(config).toEqual({ 'ssl.endpoint.identification.algorithm': '' })
  })

  test('ignores Kubernetes service links and variables of Java images, with one warning for each kind', () => {
    const { config, warnings } = configFromEnvironment({
      CONNECT_REST_PORT: 'tcp://192.0.2.8:8083',
      CONNECT_REST_PORT_8083_TCP_ADDR: '192.0.2.8',
      CONNECT_REST_SERVICE_HOST: '192.0.2.8',
      CONNECT_SERVICE_PORT_HTTP: '8083',
      CONNECT_LOG4J_LOGGERS: 'org.reflections=ERROR',
      CONNECT_KAFKA_HEAP_OPTS: '-Xmx1g',
    })
    expect(config).toEqual({})
    expect(warnings).toEqual([
      expect.stringMatching(/CONNECT_REST_PORT,.*enableServiceLinks/),
      expect.stringContaining('CONNECT_KAFKA_HEAP_OPTS, CONNECT_LOG4J_LOGGERS'),
    ])
  })
})
