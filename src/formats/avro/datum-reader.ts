import { isUtf8 } from 'node:buffer'
import { MAX_JSON_DEPTH, RecordError, type Value, type ValueObject, narrowFloat, setMember } from '../../api/index.ts'
import { Allowance, weightOf } from '../allowance.ts'
import { type AvroType, type RecordType, branchNames, mapEntryOf, presentBranches, simpleName } from './avro-type.ts'
import { entriesToMap } from './defaults.ts'
import { logicalTypeOf } from './logical.ts'
import { Tap, readExactLong } from './tap.ts'

const LONGEST_VARINT = 10

class Input extends Tap {
  depth = 0
  readonly allowance = new Allowance()
}

type Read = (input: Input) => Value

function misfit(problem: string): RecordError {
  return new RecordError(`The data does not fit its Avro schema: ${problem}`)
}

/** Compiles the reading of one datum, which must take up all the bytes from `start`. */
export function datumReader(root: AvroType, fullNames: boolean): (bytes: Buffer, start: number) => Value {
  const records = new Map<RecordType, Read>()

  function compile(type: AvroType, path: string): Read {
    const read = storedReader(type, path)
    const decode = logicalTypeOf(type)?.decode
    return decode ? (input) => decode(read(input), path) : read
  }

  function storedReader(type: AvroType, path: string): Read {
    switch (type.kind) {
      case 'fixed':
        return (input) => input.buf.subarray(skip(input, type.size), input.pos)
      case 'enum':
        return enumReader(type.symbols)
      case 'array': {
        const read = arrayReader(compile(type.items, `${path}[]`))
        const key = mapEntryOf(type)?.fields[0]!.type
        const textKeys = key !== undefined && presentBranches(key).every(({ kind }) => kind === 'string')
        return key ? (input) => entriesToMap(read(input), textKeys) : read
      }
      case 'map':
        return mapReader(compile(type.values, `${path}[]`))
      case 'union':
        return unionReader(type.branches, path)
      case 'record':
        return records.get(type) ?? recordReader(type)
      default:
        return PRIMITIVES[type.kind]
    }
  }

  function unionReader(branches: readonly AvroType[], path: string): Read {
    const present = branches.filter(({ kind }) => kind !== 'null')
    const names = branchNames(present, fullNames)
    const unset = Object.fromEntries(names.map((name) => [name, null]))
    const weight = weightOf(names)
    const readers = branches.map((branch): Read => {
      const read = compile(branch, path)
      const name = names[present.indexOf(branch)]
      if (present.length === 1 || name === undefined) return read
      return (input) => {
        spend(input, weight)
        return { ...unset, [name]: read(input) }
      }
    })
    return (input) => choose(readers, input)(input)
  }

  function recordReader(type: RecordType): Read {
    const fields: { name: string; read: Read }[] = []
    const weight = weightOf(type.fields.map(({ name }) => name))
    const readRecord: Read = (input) => {
      if (++input.depth > MAX_JSON_DEPTH)
        throw new RecordError(`Records are nested deeper than ${MAX_JSON_DEPTH} levels`)
      spend(input, weight)
      const record: ValueObject = {}
      for (const { name, read } of fields) setMember(record, name, read(input))
      input.depth--
      return record
    }
    records.set(type, readRecord)
    const prefix = type === root ? '' : `${simpleName(type.name)}.`
    for (const field of type.fields) fields.push({ name: field.name, read: compile(field.type, prefix + field.name) })
    return readRecord
  }

  const read = compile(root, '')
  return (bytes, start) => {
    const input = new Input(bytes, start)
    const value = read(input)
    if (input.pos !== bytes.length) throw misfit(input.isValid() ? 'bytes are left over' : 'it ends too early')
    return value
  }
}

const PRIMITIVES = {
  null: () => null,
  boolean(input) {
    const byte = input.buf[skip(input, 1)]!
    if (byte > 1) throw misfit('a boolean is neither 0 nor 1')
    return byte === 1
  },
  int(input) {
    const value = input.readLong()
    if ((value | 0) !== value) throw misfit('an int is out of range')
    return value
  },
  long(input) {
    const start = input.pos
    const value = readExactLong(input)
    const length = input.pos - start
    if (length > LONGEST_VARINT || (length === LONGEST_VARINT && input.buf[input.pos - 1]! > 1)) {
      throw misfit('a long is out of range')
    }
    return value
  },
  float: (input) => narrowFloat(input.readFloat()),
  double: (input) => input.readDouble(),
  bytes: (input) => input.buf.subarray(skip(input, input.readLong()), input.pos),
  string: readString,
} satisfies Record<string, Read>

/** Moves past `length` bytes, and gives where they start. */
function skip(input: Input, length: number): number {
  const start = input.pos
  input.pos += length
  if (!(length >= 0 && input.isValid())) throw misfit('it ends too early')
  return start
}

function readString(input: Input): string {
  const start = skip(input, input.readLong())
  const text = input.buf.toString('utf8', start, input.pos)
  if (text.includes('\ufffd') && !isUtf8(input.buf.subarray(start, input.pos))) throw misfit('a string is not UTF-8')
  return text
}

function choose<T>(choices: readonly T[], input: Input): T {
  const choice = choices[input.readLong()]
  if (choice === undefined) throw misfit('an enum or union has no such member')
  return choice
}

function enumReader(symbols: readonly string[]): Read {
  return (input) => {
    const symbol = choose(symbols, input)
    spend(input, weightOf(symbol) - 1)
    return symbol
  }
}

function spend(input: Input, values = 1): void {
  if (!input.isValid()) throw misfit('it ends too early')
  input.allowance.spend(values)
}

/** The number of items in the next block of an array or map. A negative count is followed by the block's size. */
function blockCount(input: Input): number {
  const count = input.readLong()
  if (count < 0) input.readLong()
  if (!Number.isSafeInteger(count)) throw misfit('a count is out of range')
  return Math.abs(count)
}

function arrayReader(readItem: Read): (input: Input) => Value[] {
  return (input) => {
    const items: Value[] = []
    for (let left = blockCount(input); left > 0; left = left > 1 ? left - 1 : blockCount(input)) {
      spend(input)
      items.push(readItem(input))
    }
    return items
  }
}

function mapReader(readValue: Read): Read {
  return (input) => {
    const map: ValueObject = {}
    for (let left = blockCount(input); left > 0; left = left > 1 ? left - 1 : blockCount(input)) {
      spend(input)
      setMember(map, readString(input), readValue(input))
    }
    return map
  }
}
