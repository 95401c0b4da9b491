import type { Logger } from '../api/index.ts'

export const silentLog: Logger = { debug() {}, info() {}, warn() {}, error() {} }
