import type {
  ConnectRecord,
  Converted,
  Converter,
  ConverterContext,
  ConverterPlugin,
  Plugin,
  RawHeader,
  Schema,
  Value,
} from '../../../src/api/index.ts'
import type { Config } from '../../../src/config/settings.ts'
import formats from '../../../src/formats/index.ts'
import { Registry } from '../../../src/plugins/registry.ts'
import { openPlugin, silentLog } from '../plugin.ts'

export interface Stored {
  readonly bytes: Buffer | null
  readonly headers: RawHeader[]
}

export function formatRegistry(extra: readonly Plugin[] = []): Registry {
  const registry = new Registry()
  for (const plugin of [...formats, ...extra]) registry.add(plugin)
  return registry
}

export function converterNamed(name: string): ConverterPlugin {
  return formatRegistry().find('converter', name)!
}

export function rawHeaders(texts: Record<string, string>): RawHeader[] {
  return Object.entries(texts).map(([key, text]) => ({ key, value: Buffer.from(text) }))
}

export function headerTexts(headers: readonly { key: string; value: Value }[] = []): Record<string, Value> {
  return Object.fromEntries(headers.map(({ key, value }) => [key, Buffer.isBuffer(value) ? value.toString() : value]))
}

/** A converter as a task would hold it, with shorter calls. */
export class TestConverter {
  private constructor(readonly converter: Converter) {}

  static async open(
    name: string,
    config: Config = {},
    {
      role = 'value',
      connector = 'test',
      dryRun,
      registry = formatRegistry(),
    }: Partial<Pick<ConverterContext, 'role' | 'connector' | 'dryRun'> & { registry: Registry }> = {},
  ): Promise<TestConverter> {
    const context: ConverterContext = {
      role,
      connector,
      dryRun,
      log: silentLog,
      fullName: (kind, name) => registry.find(kind, name)!.name,
      openReader: async (name) => registry.find('event-reader', name)!.open(context),
      openWriter: async (name) => registry.find('event-writer', name)!.open(context),
      openFactory: async (name) => registry.find('event-factory', name)!.open(context),
    }
    return new TestConverter(await openPlugin(registry.find('converter', name)!, config, context))
  }

  async read(input: Buffer | string | null, headers: RawHeader[] = [], topic = 'topic'): Promise<Converted> {
    const bytes = typeof input === 'string' ? Buffer.from(input) : input
    return this.converter.read(bytes, { topic, timestamp: 1_700_000_000_000, headers })
  }

  async store(parts: Partial<ConnectRecord>, headers: RawHeader[] = []): Promise<Stored> {
    const record = { topic: 'topic', key: null, value: null, headers: [], ...parts }
    return { bytes: await this.converter.write(record.value, record.valueSchema, { record, headers }), headers }
  }

  async write(value: Value, valueSchema?: Schema): Promise<Buffer | null> {
    return (await this.store({ value, valueSchema })).bytes
  }

  async text(value: Value, schema?: Schema): Promise<string | undefined> {
    return (await this.write(value, schema))?.toString()
  }

  async close(): Promise<void> {
    await this.converter.close?.()
  }
}
