import { join } from 'node:path'
import { parseAllDocuments, stringify } from 'yaml'
import { tempDir } from '../cleanup.ts'
import { program, run } from '../programs.ts'
import { CHECKOUT } from './checkout.ts'
import type { Resource } from './resources.ts'

export const CHART = join(CHECKOUT, 'helm/millrace')

/** The least that an install needs. */
export const REQUIRED = { image: { repository: 'example.test/millrace' }, kafka: { bootstrapServers: 'kafka:9092' } }

/** Without a kubeconfig of the test's own, helm is given none, so that it never sees the user's cluster. */
export async function helm(args: readonly string[], values?: object, kubeconfig?: string): Promise<string> {
  const HOME = tempDir()
  const env = { PATH: process.env.PATH, HOME, KUBECONFIG: kubeconfig ?? join(HOME, 'none') }
  const input = values && stringify(values, { version: '1.1' })
  return run([await program('helm'), ...args, ...(values ? ['--values', '-'] : [])], { env, input })
}

export async function render(values: object = {}, ...args: string[]): Promise<Resource[]> {
  const text = await helm(['template', 'shop', CHART, '--namespace', 'data', ...args], { ...REQUIRED, ...values })
  return parseAllDocuments(text).map((document) => document.toJS())
}
