import { defineConfig } from 'vitest/config';
import './test/support/no-proxy.ts';

const patience = { testTimeout: 120_000, hookTimeout: 60_000 };
/** The scenarios beyond the core loop. They run apart, so that `npm test` stays under five minutes and needs no sandbox. */
const features = [
  'test/e2e/{steering,judges,supervise,setup,sharing,api-workers,sandbox,cli-workers,bystanders}.test.ts',
  'test/e2e/{options,web,checkout,proof,safety,day,speed}/*.test.ts',
  'test/providers/sandbox/sandbox.test.ts',
];
const built = { globalSetup: ['test/support/build.ts'] };
const engines = {
  globalSetup: [...built.globalSetup, 'test/engines/setup.ts'],
  fileParallelism: false,
  testTimeout: 400_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'unit',
          // No test mocks a module, so files can share a process instead of each loading everything again.
          isolate: false,
          include: ['test/**/*.test.ts'],
          exclude: ['test/{e2e,real,engines,browser,services,chaos,truth}/**', ...features],
          ...patience,
        },
      },
      {
        test: {
          name: 'e2e',
          isolate: false,
          include: ['test/e2e/**/*.test.ts'],
          exclude: features,
          ...patience,
          ...built,
        },
      },
      { test: { name: 'features', isolate: false, include: features, ...patience, ...built } },
      { test: { name: 'browser', include: ['test/browser/**/*.test.ts'], testTimeout: 180_000, ...built } },
      { test: { name: 'services', include: ['test/services/**/*.test.ts'], testTimeout: 180_000, ...built } },
      { test: { name: 'real', include: ['test/real/**/*.test.ts'], testTimeout: 180_000, ...built } },
      { test: { name: 'engines', include: ['test/engines/**/*.test.ts'], ...engines } },
      { test: { name: 'engines-bench', include: ['bench/executors.bench.ts'], ...engines } },
      { test: { name: 'chaos', include: ['test/chaos/**/*.test.ts'], testTimeout: 0, ...built } },
      {
        test: {
          name: 'truth',
          include: ['test/truth/**/*.test.ts'],
          globalSetup: ['test/truth/setup.ts'],
          maxConcurrency: 2,
          testTimeout: 300_000,
        },
      },
    ],
  },
});
