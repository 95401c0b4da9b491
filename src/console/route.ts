export const TABS = { overview: 'Overview', 'dead-letters': 'Dead letters', config: 'Config' }
export type Tab = keyof typeof TABS

type Route = { page: 'list' } | { page: 'new' } | { page: 'connector'; name: string; tab: Tab }

export const LIST_LINK = '#'
export const NEW_LINK = '#new'

export function connectorLink(name: string, tab: Tab = 'overview'): string {
  return `#${new URLSearchParams({ connector: name, ...(tab !== 'overview' && { tab }) })}`
}

/** The route is in the fragment, so the worker serves one page, under any prefix. */
export function parseRoute(hash: string): Route {
  if (hash === NEW_LINK) return { page: 'new' }
  const params = new URLSearchParams(hash.slice(1))
  const [name, tab] = [params.get('connector'), params.get('tab') ?? '']
  if (!name) return { page: 'list' }
  return { page: 'connector', name, tab: Object.hasOwn(TABS, tab) ? (tab as Tab) : 'overview' }
}
