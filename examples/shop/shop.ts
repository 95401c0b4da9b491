import type { TestKafka } from '../../test/support/kafka.ts'
import type { ZeebeStandIn } from '../../test/support/zeebe/stand-in.ts'

const PRODUCTS = [
  { id: 'lamp', brand: 'Lumo', categories: ['home'], price: 40 },
  { id: 'kettle', brand: 'Boil', categories: ['home', 'kitchen'], price: 25 },
  { id: 'tent', brand: 'Roam', categories: ['outdoors'], price: 180 },
]

export const TOPICS = ['catalogue', 'clicks', 'payments', 'shipments']

/** The shop's connectors, less the addresses of Gorse and Zeebe. */
export const CONNECTORS = {
  recommendations: {
    'connector.class': 'io.gorse.gorse4j.connect.GorseSinkConnector',
    topics: 'catalogue,clicks',
    'topic.catalogue.entity': 'item',
    'topic.catalogue.field.item_id': 'id',
    'topic.catalogue.field.labels.brand': 'brand',
    'topic.clicks.entity': 'feedback',
    'topic.clicks.field.feedback_type': 'const:click',
    'topic.clicks.field.user_id': 'visitor',
    'topic.clicks.field.item_id': 'product',
    'topic.clicks.field.value': 'const:1',
    'errors.tolerance': 'all',
    'errors.deadletterqueue.topic.name': 'recommendations-dead',
    'errors.deadletterqueue.context.headers.enable': 'true',
  },
  payments: {
    'connector.class': 'io.zeebe.kafka.connect.ZeebeSinkConnector',
    topics: 'payments',
    'message.path.messageName': 'const:PaymentReceived',
    'message.path.correlationKey': '$.order',
  },
  shipments: {
    'connector.class': 'io.zeebe.kafka.connect.ZeebeSourceConnector',
    'job.types': 'ship',
    'job.record.value': 'variables',
  },
}

export function stockShelves(kafka: TestKafka): Promise<void> {
  return kafka.produce(
    'catalogue',
    PRODUCTS.map((product) => JSON.stringify(product)),
  )
}

/** A visitor clicks on a product, and every second one buys it. */
export async function visit(kafka: TestKafka, number: number): Promise<void> {
  const { id: product, price } = PRODUCTS[number % PRODUCTS.length]!
  await kafka.produce('clicks', [JSON.stringify({ visitor: `visitor-${number % 5}`, product })])
  if (number % 2 === 0) await kafka.produce('payments', [JSON.stringify({ order: `order-${number}`, product, price })])
}

/** What the shop's process would do on a payment: reach a service task that sends the order to Kafka. */
export function ship(zeebe: ZeebeStandIn, variables: string): void {
  zeebe.createJob({ type: 'ship', headers: { 'kafka-topic': 'shipments' }, variables })
}
