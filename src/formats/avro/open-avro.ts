import {
  ConfigError,
  type Converted,
  type Converter,
  type ConverterContext,
  errorMessage,
  loadTls,
} from '../../api/index.ts'
import { andThen } from '../and-then.ts'
import { AsyncCache } from './async-cache.ts'
import { avroWriter } from './avro-writer.ts'
import { frameReader, schemaIdOf } from './framing.ts'
import { RegistryHttp } from './registry-http.ts'
import { SchemaRegistry } from './registry.ts'
import type { AvroSettings } from './settings.ts'
import { connectSchemaOf } from './to-connect.ts'

export async function openAvro(settings: AvroSettings, { role, dryRun }: ConverterContext): Promise<Converter> {
  const prefix = `${role}.converter.`
  const tls = await loadTls({
    ca: settings['schema.registry.ssl.truststore.certificates'],
    cert: settings['schema.registry.ssl.keystore.certificate.chain'],
    key: settings['schema.registry.ssl.keystore.key'],
  }).catch((error: unknown) => {
    throw new ConfigError(`${errorMessage(error)}. Check ${prefix}schema.registry.ssl.*`)
  })
  const http = new RegistryHttp(settings, tls, prefix)
  const registry = new SchemaRegistry(http, prefix)
  const readers = new AsyncCache<number, (bytes: Buffer) => Converted>(settings['schemas.cache.config'])

  async function loadReader(id: number): Promise<(bytes: Buffer) => Converted> {
    const type = await registry.byId(id)
    const fullNames = settings['enhanced.avro.schema.support']
    const schema = connectSchemaOf(type, fullNames)
    const read = frameReader(type, fullNames)
    return (bytes) => ({ value: read(bytes), schema })
  }

  return {
    read: (bytes) =>
      bytes === null
        ? { value: null }
        : andThen(readers.get(schemaIdOf(bytes, role), loadReader), (read) => read(bytes)),
    write: avroWriter(settings, registry, role as 'key' | 'value', dryRun),
    close: () => http.close(),
  }
}
