import { coldStart, killedInTransaction, restStorm } from './faults/configs.ts'
import type { Fault } from './faults/fault.ts'
import * as kafka from './faults/kafka.ts'
import { pluginBlocks, pluginsHang } from './faults/plugins.ts'
import * as targets from './faults/targets.ts'
import { overtaken, recreated } from './faults/topics.ts'
import * as workers from './faults/workers.ts'

const short: Fault[] = [
  workers.calm,
  workers.killedWhileWriting,
  workers.rollingRestart,
  kafka.frozenUnderSource,
  kafka.leaderKilled,
  kafka.answersCut,
  targets.zeebePushesBack,
  targets.gorseUnavailable,
  restStorm,
]

const long: Fault[] = [
  ...short,
  workers.workerKilled,
  workers.workerFrozen,
  ...kafka.coordinatorsKilled,
  kafka.kafkaAway,
  kafka.blackHole,
  targets.gorseStoresThenFails,
  targets.gatewayCut,
  targets.deadLettersRefused,
  killedInTransaction,
  coldStart,
  overtaken,
  recreated,
  pluginsHang,
  pluginBlocks,
]

export const SCHEDULES = new Map(Object.entries({ short, long }))
