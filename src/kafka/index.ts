import { KafkaAdmin } from './admin.ts'
import { KafkaBrowser } from './browser.ts'
import { Cluster } from './cluster.ts'
import { KafkaConsumer } from './consumer.ts'
import { KafkaFencedWriter } from './fenced-writer.ts'
import { KafkaGroupMember } from './group-member.ts'
import { KafkaLogReader } from './log-reader.ts'
import { KafkaProducer } from './producer.ts'
import type * as Kafka from './types.ts'

export { isAccessDenied } from './errors.ts'
export { isTopicName, partitionKey } from './topics.ts'
export type * from './types.ts'

export function createAdmin(options: Kafka.ClientOptions): Kafka.Admin {
  return new KafkaAdmin(options)
}

export function createProducer(options: Kafka.ProducerOptions): Kafka.Producer {
  return new KafkaProducer(options)
}

export function createGroupMember(options: Kafka.MemberOptions): Kafka.GroupMember {
  return new KafkaGroupMember(new Cluster(options), options)
}

export function createConsumer(options: Kafka.ConsumerOptions): Kafka.Consumer {
  return new KafkaConsumer(options)
}

export function createLogReader(options: Kafka.LogOptions): Kafka.LogReader {
  return new KafkaLogReader(options)
}

export function createFencedWriter(options: Kafka.FencedWriterOptions): Kafka.FencedWriter {
  return new KafkaFencedWriter(options)
}

export function createBrowser(options: Kafka.BrowserOptions): Kafka.Browser {
  return new KafkaBrowser(options)
}
