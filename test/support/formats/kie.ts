import { fileURLToPath } from 'node:url'
import { runJava } from '../maven.ts'

const KIE = '7.74.1.Final'
const JACKSON = '2.15.0'

/** All that KIE's two readers and two writers load. Their declared dependencies come to some 250 jars. */
const JARS = [
  `org.kie.server:kie-server-services-kafka:${KIE}`,
  `org.kie.server:kie-server-api:${KIE}`,
  `org.kie:kie-api:${KIE}`,
  `com.fasterxml.jackson.core:jackson-core:${JACKSON}`,
  `com.fasterxml.jackson.core:jackson-databind:${JACKSON}`,
  `com.fasterxml.jackson.core:jackson-annotations:${JACKSON}`,
  `com.fasterxml.jackson.datatype:jackson-datatype-jsr310:${JACKSON}`,
  `com.fasterxml.jackson.module:jackson-module-jaxb-annotations:${JACKSON}`,
  'jakarta.xml.bind:jakarta.xml.bind-api:2.3.3',
  'jakarta.activation:jakarta.activation-api:1.2.2',
  'org.apache.commons:commons-lang3:3.12.0',
  'org.slf4j:slf4j-api:1.7.36',
]

export interface KieRequest {
  format: 'CloudEvent' | 'RawJsonEvent'
  /** The value to write, as JSON text. */
  write?: string
  /** The record to read. */
  read?: string
  /** The Java type of the value, if not Object. */
  as?: 'bytes' | 'shipment'
}

/** Each answer's text is the record that KIE wrote, or the value that it read as JSON. */
export function askKie(requests: readonly KieRequest[]): Promise<{ text?: string; error?: string }[]> {
  const source = fileURLToPath(new URL('KieDriver.java', import.meta.url))
  return runJava(
    { source, coordinates: JARS, exclusions: ['*:*'] },
    requests.map((request) => ({
      ...request,
      class: `org.kie.server.services.jbpm.kafka.${request.format}${request.write === undefined ? 'Reader' : 'Writer'}`,
    })),
  )
}
