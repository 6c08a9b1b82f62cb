import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Tests that run the built processes. Only a run that includes one of them builds. */
const builtTests = ['test/{cli,browser}/**/*.test.ts', 'test/**/*.built.test.ts'];
const faultTests = ['test/faults/**/*.test.ts'];

const alias = { '@': fileURLToPath(new URL('.', import.meta.url)).replace(/\/$/, '') };

const onBuild = {
  globalSetup: 'test/support/build-setup.ts',
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  resolve: { alias },
  test: {
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      {
        resolve: { alias },
        test: {
          name: 'source',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: [...builtTests, ...faultTests],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        resolve: { alias },
        test: { ...onBuild, name: 'built', include: builtTests, exclude: faultTests },
      },
      {
        resolve: { alias },
        test: {
          ...onBuild,
          name: 'faults',
          include: faultTests,
          // They bound the time that recovery takes, so they get the machine to themselves.
          sequence: { groupOrder: 1 },
          fileParallelism: false,
        },
      },
    ],
  },
});
