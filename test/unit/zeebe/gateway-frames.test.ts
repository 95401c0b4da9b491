import { deflateSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { FrameReader, MAX_MESSAGE_BYTES, frame } from '../../../src/connectors/zeebe/gateway/frames.ts'

const seeded = { seed: 26500, numRuns: 300 }

function compressedFrame(bytes: Buffer) {
  return frame(bytes).fill(1, 0, 1)
}

function read(body: Buffer, cuts: number[] = [], encoding?: string) {
  const reader = Object.assign(new FrameReader(), { encoding })
  const messages: string[] = []
  const ends = [...cuts.map((cut) => cut % (body.length + 1)).sort((a, b) => a - b), body.length]
  ends.forEach((end, index) => {
    reader.push(body.subarray(ends[index - 1] ?? 0, end), (message) => messages.push(message.toString('hex')))
  })
  return { messages, partial: reader.partial }
}

test('messages come back whole, wherever the chunks end and whichever are compressed', () => {
  const messages = fc.array(fc.record({ bytes: fc.uint8Array({ maxLength: 300 }), gzip: fc.boolean() }))
  fc.assert(
    fc.property(messages, fc.array(fc.nat()), (sent, cuts) => {
      const body = Buffer.concat(
        sent.map(({ bytes, gzip }) => (gzip ? compressedFrame(gzipSync(bytes)) : frame(bytes))),
      )
      const expected = sent.map(({ bytes }) => Buffer.from(bytes).toString('hex'))
      expect(read(body, cuts, 'gzip')).toEqual({ messages: expected, partial: false })
    }),
    seeded,
  )
})

test('a body that is cut short yields no part of its last message', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 50 }), fc.nat(), (bytes, cut) => {
      const whole = frame(bytes)
      expect(read(whole.subarray(0, 1 + (cut % (whole.length - 1))))).toEqual({ messages: [], partial: true })
    }),
    seeded,
  )
})

test('any bytes give the same messages or the same error, however they are chunked', () => {
  const outcome = (body: Buffer, cuts: number[]) => {
    try {
      return read(body, cuts, 'gzip')
    } catch (error) {
      return (error as Error).message
    }
  }
  const bytes = fc.array(fc.oneof({ arbitrary: fc.constant(0), weight: 6 }, fc.nat(3), fc.nat(255)), { size: 'medium' })
  fc.assert(
    fc.property(bytes, fc.array(fc.nat()), (body, cuts) => {
      expect(outcome(Buffer.from(body), cuts)).toEqual(outcome(Buffer.from(body), []))
    }),
    seeded,
  )
})

test('reads deflate, and names an encoding that it does not know', () => {
  const body = compressedFrame(deflateSync('a'))
  expect(read(body, [], 'deflate').messages).toEqual(['61'])
  expect(() => read(body, [], 'snappy')).toThrow('compressed with snappy')
})

test('a message over the limit is refused by its prefix, or while it is unpacked', () => {
  expect(() => read(Buffer.from([0, 0xff, 0xff, 0xff, 0xff]))).toThrow('over the limit')
  const bomb = gzipSync(Buffer.alloc(MAX_MESSAGE_BYTES + 1), { level: 1 })
  expect(() => read(compressedFrame(bomb), [], 'gzip')).toThrow(String(MAX_MESSAGE_BYTES))
})
