import { RecordError, parseJson } from '../../api/index.ts'
import { type AvroType, parseAvro } from './avro-type.ts'
import type { Answer, RegistryHttp } from './registry-http.ts'

const MAX_REFERENCES = 1000

interface Stored {
  readonly schema: string
  /** Absent for Avro. */
  readonly schemaType?: string
  readonly references?: readonly { subject: string; version: number }[] | null
}

/** The calls of the Schema Registry's API that a converter needs. */
export class SchemaRegistry {
  /** @param prefix of the converter's keys, for messages */
  constructor(
    private readonly http: RegistryHttp,
    private readonly prefix: string,
  ) {}

  async byId(id: number): Promise<AvroType> {
    const advice = `Either the bytes are not Avro, or ${this.prefix}schema.registry.url is not the producer's registry`
    return this.parse(
      await this.http.send({ what: `find schema ${id}`, path: `/schemas/ids/${id}`, expect: 'schema', advice }),
    )
  }

  async latest(subject: string): Promise<{ id: number; type: AvroType }> {
    const answer = await this.version(subject, 'latest')
    return { id: answer.id as number, type: await this.parse(answer) }
  }

  /** The id of a schema under a subject, which `register` lets the registry add. */
  async idOf(subject: string, schema: string, register: boolean, normalize: boolean): Promise<number> {
    const { id } = await this.http.send({
      what: `${register ? 'register' : 'find'} the schema under the subject ${subject}`,
      path: `/subjects/${encodeURIComponent(subject)}${register ? '/versions' : ''}?normalize=${normalize}`,
      body: { schema },
      expect: 'id',
      advice: register
        ? "Change the record's schema, or the subject's compatibility level"
        : `Register it, or set ${this.prefix}auto.register.schemas=true`,
    })
    return id as number
  }

  private version(subject: string, version: number | 'latest'): Promise<Answer> {
    return this.http.send({
      what: `find version ${version} of the subject ${subject}`,
      // A referenced version is still needed after a soft delete.
      path: `/subjects/${encodeURIComponent(subject)}/versions/${version === 'latest' ? version : `${Number(version)}?deleted=true`}`,
      expect: 'schema',
      advice: 'Register it',
    })
  }

  private async parse(
    answer: Answer,
    named = new Map<string, AvroType>(),
    seen = new Set<string>(),
  ): Promise<AvroType> {
    const { schema, schemaType = 'AVRO', references } = answer as unknown as Stored
    if (schemaType !== 'AVRO') {
      throw new RecordError(`Its schema is of the type ${schemaType}, not Avro. Change ${this.prefix.slice(0, -1)}`)
    }
    for (const { subject, version } of references ?? []) {
      if (seen.has(`${version} ${subject}`)) continue
      if (seen.add(`${version} ${subject}`).size > MAX_REFERENCES) {
        throw new RecordError(`Its schema refers to more than ${MAX_REFERENCES} others`)
      }
      await this.parse(await this.version(subject, version), named, seen)
    }
    return parseAvro(parseJson(schema), named)
  }
}
