export default async function tearDown(): Promise<void> {
  await (globalThis as { cleanUp?(): Promise<void> }).cleanUp?.()
}
