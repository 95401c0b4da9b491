import { readFile } from 'node:fs/promises'
import { createSecureContext } from 'node:tls'
import { ConfigError, errorMessage } from './errors.ts'

/** Each is PEM text, or the path of a PEM file. */
export interface TlsFiles {
  readonly ca?: string
  readonly cert?: string
  readonly key?: string
}

/** Loads a private CA and a client certificate as options for `tls.connect`. */
export async function loadTls(files: TlsFiles): Promise<TlsFiles> {
  if ((files.cert === undefined) !== (files.key === undefined)) {
    throw new ConfigError('Mutual TLS needs both a certificate and its key')
  }
  const [ca, cert, key] = await Promise.all([
    readPem('CA', files.ca),
    readPem('certificate', files.cert),
    readPem('key', files.key),
  ])
  try {
    if (ca ?? cert) createSecureContext({ ca, cert, key })
  } catch (error) {
    throw new ConfigError(`The TLS certificate and key are not usable: ${errorMessage(error)}`)
  }
  return { ca, cert, key }
}

async function readPem(what: string, source: string | undefined): Promise<string | undefined> {
  if (source === undefined) return undefined
  const pem = source.includes('-----BEGIN') ? source : await readFile(source, 'utf8')
  if (!pem.includes('-----BEGIN')) throw new ConfigError(`The TLS ${what} is not in PEM format`)
  return pem
}
