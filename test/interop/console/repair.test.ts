import { button, field, inspect, link, sees, startBrowser } from '../../support/console/browser.ts'
import { startGorse } from '../../support/gorse/gorse.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const [gorse, worker, { open }] = await Promise.all([startGorse(), startWorker(), startBrowser()])
const kafka = new TestKafka()
const name = uniqueName('clicks')
const clicks = [1, 2, 3, 4, 5, 6].map((n) => ({ type: 'click', shopper: `u${n}`, item_id: `sku-${n}0`, value: 1 }))
const stored = async () => (await gorse.api.holdings()).feedback.map((row) => [row.UserId, row.ItemId, row.Value])
const rows = (value) => clicks.map((click) => [click.shopper, click.item_id, value])

test('a wrong mapping is found in the dead letters, fixed with the preview and replayed, and Gorse has each row once', async () => {
  const topic = await kafka.createTopic(name)
  await kafka.produce(
    topic,
    clicks.map((click) => JSON.stringify(click)),
  )
  const page = await open(`${worker.url}/ui`)
  const preview = page.getByRole('region', { name: 'Preview' })
  await sees(page, 'No connectors yet')

  await link(page, 'New connector').click()
  await page.getByRole('radio', { name: /GorseSink/ }).check()
  await field(page, 'name').fill(name)
  await field(page, 'topics').fill(topic.slice(0, -1))
  await field(page, 'gorse.endpoint').fill(gorse.api.url)
  await field(page, 'gorse.api.key').fill('not-the-key')
  await field(page, 'gorse.entity').selectOption('feedback')
  await preview
    .getByText(/no records yet/)
    .or(preview.getByRole('alert'))
    .waitFor()
  await inspect(page, 'new')
  await field(page, 'topics').fill(topic)
  await button(page, 'Test connection').click()
  await sees(page.getByRole('alert'), '401')
  await field(page, 'gorse.api.key').fill(gorse.api.apiKey)
  await button(page, 'Test connection').click()
  await page.locator('.save .notice.good').waitFor()
  await field(page, 'errors.tolerance').selectOption('all')
  await field(page, 'errors.deadletterqueue.topic.name').fill(`${topic}-dead`)
  await field(page, 'Key to add').fill('field.user_id')
  await field(page, 'Value to add').fill('customer')
  await button(page, 'Add').click()
  await sees(preview, '5 of 5 records would be refused')
  expect(await (await kafka.admin()).listTopics()).not.toContain(topic.slice(0, -1))
  await button(page, 'Create').click()

  await link(page, /^Dead letters\s*6$/).click()
  const letters = page.getByRole('listitem')
  await sees(letters.first(), `${topic}, partition 0, offset 5`)
  await sees(letters.first(), /user_id.*customer|customer.*user_id/)
  await sees(letters.first(), JSON.stringify(clicks[5]))
  await inspect(page, 'dead-letters')
  await letters.first().getByRole('checkbox').check()
  await button(page, 'Replay selected (1)').click()
  await sees(page, '0 delivered, 1 failed')
  await sees(letters.first(), 'Replay failed')

  await link(page, 'Fix with the preview').click()
  await sees(preview, '5 of 5 records would be refused')
  expect(await field(page, 'gorse.api.key').inputValue()).toBe('[hidden]')
  await field(page, 'field.user_id').clear()
  await sees(page, '1 unsaved change')
  await page.keyboard.type('shopper')
  await sees(preview, '5 records, none refused')
  await sees(preview.getByRole('listitem').first(), '"UserId": "u6"')
  await inspect(page, 'console')
  expect(await stored()).toEqual([])
  await button(page, 'Save').click()
  await sees(page, `Saved ${name}`)

  await link(page, /^Dead letters/).click()
  for (const outcome of ['6 delivered, 0 failed, 0 passed over', '0 delivered, 0 failed, 6 passed over']) {
    await button(page, 'Replay all…').click()
    await button(page, 'Replay').click()
    await sees(page, outcome)
    expect(await stored()).toEqual(rows(1))
  }
  await eventually(async () => expect(await letters.getByText('Replayed').count()).toBe(6))
  await inspect(page, 'replayed')
}, 120_000)

test('a rewind of feedback that adds up must be confirmed, and then counts it again', async () => {
  const page = await open(`${worker.url}/ui/#connector=${name}`)
  await button(page, 'Rewind…').click()
  await button(page, 'Rewind').click()
  await sees(page.getByRole('dialog'), 'will count twice')
  await button(page, 'Rewind').click()
  await inspect(page, 'rewind')
  expect(await stored()).toEqual(rows(1))
  await field(page, 'Rewind anyway').check()
  await button(page, 'Rewind').click()
  await sees(page, 'Rewound 1 partition')
  await eventually(async () => expect(await stored()).toEqual(rows(2)))
})
