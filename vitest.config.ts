import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Tests that run the built processes. Only a run that includes one of them builds. */
const builtTests = ['test/{cli,browser,faults}/**/*.test.ts', 'test/**/*.built.test.ts'];

const alias = { '@': fileURLToPath(new URL('.', import.meta.url)).replace(/\/$/, '') };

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
          exclude: builtTests,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        resolve: { alias },
        test: {
          name: 'built',
          include: builtTests,
          globalSetup: 'test/support/build-setup.ts',
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
