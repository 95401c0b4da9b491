import { startTestBroker } from './broker.ts'
import { cleanUp } from './cleanup.ts'

/** One broker serves all test files, unless MILLRACE_TEST_KAFKA names one that is running already. */
export default async function setUp(): Promise<void> {
  // Jest loads the teardown module apart from this one, so they meet on the global object.
  Object.assign(globalThis, { cleanUp })
  process.env.MILLRACE_TEST_KAFKA ||= (await startTestBroker()).address
}
