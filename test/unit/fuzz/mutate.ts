import fc from 'fast-check'

/** Set MILLRACE_FUZZ_SECONDS to run each target for that long on a new seed; from 60 on, raise jest's timeout too. */
const seconds = Number(process.env.MILLRACE_FUZZ_SECONDS ?? 0)
const parameters = seconds
  ? { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: seconds * 1000 }
  : { seed: 8, numRuns: 500 }

const EDGE_BYTES = [[0], [1], [0x7f], [0x80], [0xff], [0x7f, 0xff, 0xff, 0xff], Array<number>(12).fill(0xff)]

/** Valid inputs, each with a few stretches cut out, replaced, repeated or taken from another. */
function mutants<T>(seeds: readonly (readonly T[])[], pieces: fc.Arbitrary<readonly T[]>): fc.Arbitrary<T[]> {
  const seed = fc.constantFrom(...seeds)
  const place = fc.noBias(fc.nat(9999))
  const borrowed = fc.tuple(seed, place, fc.nat(12)).map(([from, at, n]) => from.slice(at % from.length).slice(0, n))
  const edit = fc.record({
    at: place,
    cut: fc.constantFrom(0, 0, 1, 3, 'overwrite' as const, 'overwrite' as const),
    piece: fc.oneof(pieces, borrowed),
    times: fc.constantFrom(0, 1, 1, 1, 1, 1, 2, 60),
  })
  return fc.tuple(seed, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([start, edits]) =>
    edits.reduce<T[]>(
      (input, { at, cut, piece, times }) => {
        const added = Array.from({ length: times }, () => piece).flat()
        return input.toSpliced(at % (input.length + 1), cut === 'overwrite' ? added.length : cut, ...added)
      },
      [...start],
    ),
  )
}

export function mutatedBytes(seeds: readonly Buffer[]): fc.Arbitrary<Buffer> {
  const pieces = fc.oneof(fc.constantFrom(...EDGE_BYTES), fc.array(fc.nat(255), { maxLength: 3 }))
  const lists = seeds.map((seed) => [...seed])
  return mutants(lists, pieces).map((bytes) => Buffer.from(bytes))
}

export function mutatedText(seeds: readonly string[]): fc.Arbitrary<string> {
  const odd = fc.constantFrom('__proto__', 'constructor', '\ud800', '\u{1f600}', '\0', '\n', '99999999999', '\\')
  const pieces = fc.oneof(odd, fc.string({ maxLength: 2 })).map((text) => text.split(''))
  const lists = seeds.map((seed) => seed.split(''))
  return mutants(lists, pieces).map((units) => units.join(''))
}

export async function fuzz<T>(inputs: fc.Arbitrary<T>, check: (input: T) => unknown): Promise<void> {
  const property = fc.asyncProperty(inputs, async (input) => {
    await check(input)
  })
  await fc.assert(property, parameters)
}

/** Gives undefined if the work is refused with an error of one of these names. Any other, such as a TypeError, is a bug. */
export function unlessRefused<T>(names: readonly string[], work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (names.includes((error as Error).name)) return undefined
    throw error
  }
}
