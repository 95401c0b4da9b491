import { fileURLToPath } from 'node:url'
import kafkajs from 'kafkajs'
import { startTestBroker } from '../broker.ts'
import type { Certificates } from '../certificates.ts'
import { TestKafka } from '../kafka.ts'
import { KAFKA_VERSION, runJava } from '../maven.ts'
import { eventually, freePort } from '../wait.ts'

const SECURITY = 'org.apache.kafka.common.security'
export const PLAIN_MODULE = `${SECURITY}.plain.PlainLoginModule`
export const SCRAM_MODULE = `${SECURITY}.scram.ScramLoginModule`
export const OAUTH_MODULE = `${SECURITY}.oauthbearer.OAuthBearerLoginModule`

export interface Acl {
  readonly type: 'TOPIC' | 'GROUP' | 'TRANSACTIONAL_ID'
  readonly name: string
  readonly operation: keyof typeof kafkajs.AclOperationTypes
}

export interface SecureBroker {
  /** A super user, on a plaintext listener. */
  readonly kafka: TestKafka
  /** The SSL listener requires a client certificate. */
  readonly addresses: Record<'SSL' | 'SASL_SSL' | 'SASL_PLAINTEXT', string>
  allow(user: string, acls: readonly Acl[]): Promise<void>
}

export const passwordOf = (user: string): string => `${user}-s3cret`

/** A broker that enforces ACLs. `root` (by any mechanism) and `CN=client` may do anything; the users log in with PLAIN. */
export async function startSecureBroker({ ca, server }: Certificates, users: readonly string[]): Promise<SecureBroker> {
  const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`
  const addresses = { SSL: await address(), SASL_SSL: await address(), SASL_PLAINTEXT: await address() }
  const [port, controller] = [await freePort(), await address()]
  const listeners = { PLAINTEXT: `127.0.0.1:${port}`, CONTROLLER: controller, ...addresses }
  const modules = {
    plain: `${PLAIN_MODULE} required ${['root', ...users].map((user) => `user_${user}="${passwordOf(user)}"`).join(' ')};`,
    'scram-sha-256': `${SCRAM_MODULE} required;`,
    'scram-sha-512': `${SCRAM_MODULE} required;`,
    oauthbearer: `${OAUTH_MODULE} required unsecuredLoginStringClaim_sub="broker";`,
  }
  const logins = ['sasl_ssl', 'sasl_plaintext'].flatMap((listener) =>
    Object.entries(modules).map(([mechanism, jaas]) => [
      `listener.name.${listener}.${mechanism}.sasl.jaas.config`,
      jaas,
    ]),
  )
  const broker = await startTestBroker(
    {
      listeners: Object.entries(listeners)
        .map((listener) => listener.join('://'))
        .join(','),
      'controller.quorum.voters': `1@${controller}`,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS;User:root;User:CN=client',
      'auto.create.topics.enable': 'false',
      'connections.max.reauth.ms': '3600000',
      'sasl.enabled.mechanisms': Object.keys(modules).join(',').toUpperCase(),
      ...Object.fromEntries(logins),
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.key': server.key,
      'ssl.keystore.certificate.chain': server.cert,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.certificates': ca.cert,
      'listener.name.ssl.ssl.client.auth': 'required',
    },
    port,
  )
  await runJava({
    source: fileURLToPath(new URL('AddScramUser.java', import.meta.url)),
    coordinates: [`org.apache.kafka:kafka-clients:${KAFKA_VERSION}`],
    args: [broker.address, 'root', passwordOf('root')],
  })
  const kafka = new TestKafka(broker.address)
  return { kafka, addresses, allow: (user, acls) => allow(kafka, user, acls) }
}

async function allow(kafka: TestKafka, user: string, acls: readonly Acl[]): Promise<void> {
  const admin = await kafka.admin()
  const entries = acls.map(({ type, name, operation }) => ({
    resourceType: kafkajs.AclResourceTypes[type],
    resourceName: name,
    resourcePatternType: kafkajs.ResourcePatternTypes.LITERAL,
    principal: `User:${user}`,
    host: '*',
    operation: kafkajs.AclOperationTypes[operation],
    permissionType: kafkajs.AclPermissionTypes.ALLOW,
  }))
  await admin.createAcls({ acl: entries })
  await eventually(async () => {
    if ((await admin.describeAcls(entries.at(-1)!)).resources.length === 0) throw new Error('The ACLs are not in force')
  })
}
