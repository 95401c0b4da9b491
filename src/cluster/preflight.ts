import { ConfigError } from '../api/index.ts'
import type { Admin } from '../kafka/index.ts'
import { PROTOCOL_TYPE } from './membership.ts'

/** Throws if other kinds of client are in the workers' group, before anything is written to their topics. */
export async function requireOwnGroup(admin: Admin, group: string): Promise<void> {
  const { protocolType = PROTOCOL_TYPE } = (await admin.describeGroup(group)) ?? {}
  if (protocolType === PROTOCOL_TYPE) return
  throw new ConfigError(
    protocolType === 'connect'
      ? `Java Connect workers are running in the group ${group}, and the two kinds cannot share one. Stop them all first`
      : `The group ${group} is in use by ${protocolType} clients. Set another group.id`,
  )
}
