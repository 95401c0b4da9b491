import { readFile } from 'node:fs/promises'
import type { FastifyInstance, FastifyReply } from 'fastify'

const BUNDLE = new URL('../../../dist/console/', import.meta.url)
const FILES = { 'main.js': 'text/javascript', 'style.css': 'text/css', 'icon.svg': 'image/svg+xml' }
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
]
const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-cache',
}

/** The page holds no data, so it is open: it asks for credentials itself, and sends them to the API. */
export function consoleRoutes(app: FastifyInstance): void {
  // A Basic challenge would make the browser cover the page's sign-in form with a password box of its own.
  app.addHook('onError', async ({ headers }, reply, { statusCode }) => {
    if (statusCode === 401 && headers['x-requested-with'] === 'millrace-console')
      void reply.header('www-authenticate', 'Bearer realm="Millrace"')
  })
  const options = { config: { open: true }, schema: { hide: true } }
  // The page's links are relative, as is this one, so that a proxy may add a prefix. They need the trailing slash.
  app.get('/ui', options, (request, reply) =>
    request.url.startsWith('/ui/') ? send(reply, 'index.html', 'text/html') : reply.redirect('ui/'),
  )
  for (const [file, type] of Object.entries(FILES))
    app.get(`/ui/${file}`, options, (_, reply) => send(reply, file, type))
}

async function send(reply: FastifyReply, file: string, type: string): Promise<FastifyReply> {
  const content = await readFile(new URL(file, BUNDLE))
  return reply.headers(HEADERS).type(`${type}; charset=utf-8`).send(content)
}
