/** Where each field of a record batch's header starts (message format 2). */
export const At = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  count: 57,
  records: 61,
} as const

export const Attribute = { compression: 7, logAppendTime: 8, transactional: 16, control: 32 } as const

export const MAGIC = 2
