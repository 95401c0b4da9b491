const project = (name, extra = {}) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  moduleNameMapper: { '^millrace$': '<rootDir>/src/api/index.ts' },
  ...extra,
})

const withKafka = {
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.ts',
}

export default {
  testTimeout: 60_000,
  // Most tests wait for other processes, so two at a time pay off even on two cores.
  maxWorkers: 2,
  projects: [project('unit'), project('integration', withKafka), project('interop', withKafka)],
}
