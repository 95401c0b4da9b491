/** The page is at <root>/ui/, whatever prefix a proxy puts before it. */
const ROOT = new URL('..', location.href)
/** Workers behind one proxy share an origin, but not their users. */
const STORAGE_KEY = `millrace:${ROOT.pathname}`

class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

/** Sends `refused` when the worker wants other credentials. */
export const access = new EventTarget()

export function hasCredentials(): boolean {
  return sessionStorage.getItem(STORAGE_KEY) !== null
}

export function setPassword(user: string, password: string): void {
  const bytes = new TextEncoder().encode(`${user}:${password}`)
  sessionStorage.setItem(STORAGE_KEY, `Basic ${btoa(String.fromCodePoint(...bytes))}`)
}

export function setToken(token: string): void {
  if (/[^ -~]/.test(token)) throw new Error('A token has only ASCII characters')
  sessionStorage.setItem(STORAGE_KEY, `Bearer ${token}`)
}

export function forgetCredentials(): void {
  sessionStorage.removeItem(STORAGE_KEY)
}

export async function call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  // With this header, a 401 does not bring up the browser's own password box.
  const headers = new Headers({ 'x-requested-with': 'millrace-console' })
  const authorization = sessionStorage.getItem(STORAGE_KEY)
  if (authorization) headers.set('authorization', authorization)
  if (body) headers.set('content-type', 'application/json')
  const request = { method, headers, body: JSON.stringify(body), signal, cache: 'no-store' } as const
  const response = await fetch(new URL(path, ROOT), request).catch(() => {
    throw new ApiError(0, 'The worker does not answer')
  })
  if (!response.ok) throw await refusal(response)
  const text = await response.text()
  return (text ? JSON.parse(text) : undefined) as T
}

async function refusal(response: Response): Promise<ApiError> {
  if (response.status === 401) {
    forgetCredentials()
    access.dispatchEvent(new Event('refused'))
  }
  // A proxy's error page is not JSON.
  const { message } = (await response.json().catch(() => ({}))) as { message?: string }
  return new ApiError(response.status, message ?? `The answer was HTTP ${response.status}`)
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status
}
