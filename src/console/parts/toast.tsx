import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useEvent } from '../hooks.ts'
import { Button } from './basics.tsx'

interface News {
  readonly text: string
  readonly failed?: boolean
}

const SHOWN_MS = 5000
const channel = new EventTarget()

function tell(detail: News): void {
  channel.dispatchEvent(new CustomEvent('news', { detail }))
}

export function announce(text: string): void {
  tell({ text })
}

/** For an action that has no place of its own to show how it ended. */
export function report(work: Promise<unknown>, text: string): Promise<void> {
  return work.then(
    () => announce(text),
    (error: Error) => tell({ text: error.message, failed: true }),
  )
}

/** Good news goes away by itself. A failure stays until it is dismissed. */
export function Toast(): JSX.Element {
  const [news, setNews] = useState<News>()
  const dismiss = (): void => setNews(undefined)
  useEvent(channel, 'news', (event) => setNews((event as CustomEvent<News>).detail))
  useEffect(() => {
    const timer = news?.failed ? undefined : setTimeout(dismiss, SHOWN_MS)
    return () => clearTimeout(timer)
  }, [news])
  return (
    <div class="toast" role="status">
      {news && (
        <div class={`notice row ${news.failed ? 'bad' : 'good'}`}>
          {news.text}
          {news.failed && <Button onClick={dismiss}>Dismiss</Button>}
        </div>
      )}
    </div>
  )
}
