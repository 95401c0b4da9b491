import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import axe from 'axe-core'
import { type Locator, type Page, chromium } from 'playwright-core'
import { onCleanUp } from '../cleanup.ts'
import { onPath } from '../programs.ts'
import { eventually } from '../wait.ts'

const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic']

export interface Browser {
  /** A page with a fresh session. It is closed after the test, which fails if the page has misbehaved. */
  open(this: void, url: string): Promise<Page>
}

/** Call it at the top of a test file. */
export async function startBrowser(): Promise<Browser> {
  const executablePath = onPath('chromium') ?? onPath('google-chrome')
  if (!executablePath) throw new Error('This test needs chromium or google-chrome on PATH')
  const browser = await chromium.launch({ executablePath, args: QUIET })
  onCleanUp(() => browser.close())
  const faults: string[] = []

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()))
    expect(faults.splice(0)).toEqual([])
  })

  return {
    async open(url) {
      const viewport = { width: 1280, height: 800 }
      const page = await browser.newPage({ viewport, locale: 'en-GB', timezoneId: 'Europe/Berlin' })
      page.setDefaultTimeout(25_000)
      watch(page, new URL('..', url.replace(/\/ui\/?(#.*)?$/, '/ui/')).href, faults)
      await page.goto(url)
      return page
    },
  }
}

/** Chromium reports what the content security policy blocks as an error on its console. */
function watch(page: Page, root: string, faults: string[]): void {
  page.on('pageerror', (error) => faults.push(`Uncaught: ${error.stack}`))
  page.on('request', (request) => {
    if (!request.url().startsWith(root) && !request.url().startsWith('data:')) faults.push(`Asked for ${request.url()}`)
  })
  page.on('console', (message) => {
    const text = message.text()
    if (message.type() === 'error' && !text.startsWith('Failed to load resource')) faults.push(text)
  })
  page.on('dialog', (dialog) => {
    if (dialog.type() !== 'beforeunload') faults.push(`Opened a box that says ${dialog.message()}`)
    void dialog.accept()
  })
}

export function button(page: Page | Locator, name: string | RegExp): Locator {
  return page.getByRole('button', { name, exact: true })
}

export function link(page: Page, name: string | RegExp): Locator {
  return page.getByRole('link', { name, exact: true })
}

export function field(page: Page, label: string): Locator {
  return page.getByLabel(label, { exact: true })
}

/** Waits until the text is on show. */
export function sees(where: Page | Locator, text: string | RegExp): Promise<void> {
  return where.getByText(text).filter({ visible: true }).first().waitFor()
}

export function hasFocus(target: Locator): Promise<void> {
  return target.and(target.page().locator(':focus')).waitFor()
}

/** Reaches a control with the Tab key alone. */
export async function tabTo(target: Locator): Promise<void> {
  await target.waitFor()
  const focused = target.and(target.page().locator(':focus-visible'))
  for (let presses = 0; presses < 80; presses++) {
    if ((await focused.count()) > 0) return
    await target.page().keyboard.press('Tab')
  }
  throw new Error(`The Tab key does not reach ${target.toString()}`)
}

/**
 * Holds the page to axe's accessibility rules, contrast included, in light and in dark, and checks that it fits the
 * window. With MILLRACE_SCREENSHOTS set, pictures of both go to that folder.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source)
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme })
    const folder = process.env.MILLRACE_SCREENSHOTS
    if (folder) {
      mkdirSync(folder, { recursive: true })
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), caret: 'initial' })
    }
    // The page may be in the middle of an update.
    await eventually(async () => {
      const { violations } = await page.evaluate<axe.AxeResults>(
        'axe.run({ preload: false, resultTypes: ["violations"] })',
      )
      expect(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ).toEqual([])
    }, 3000)
  }
  expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true)
}
