import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { recordSqlPlugin } from './scripts/sql/recording-plugin.ts';

/** Its process carries all requests and statements, so other tests would make attempts time out. */
const drillTest = 'test/faults/drill.test.ts';
const faultTests = ['test/faults/**/*.test.ts'];
/** Tests that run the built processes. Only a run that includes one of them builds. */
const builtTests = ['test/{cli,browser}/**/*.test.ts', 'test/**/*.built.test.ts'];
/** Tests that replace a module with `vi.mock`, and so need a process of their own. */
const isolatedTests = ['test/**/*.isolated.test.ts'];

const alias = { '@': fileURLToPath(new URL('.', import.meta.url)).replace(/\/$/, '') };

const onSource = { testTimeout: 60_000, hookTimeout: 60_000 };
const onBuild = {
  globalSetup: 'test/support/build-setup.ts',
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

/** In the order in which they start: the longest files first, so that none runs alone at the end. */
const projects = [
  { ...onBuild, name: 'faults', include: faultTests, exclude: [drillTest] },
  { ...onBuild, name: 'built', include: builtTests, exclude: faultTests },
  { ...onSource, name: 'isolated', include: isolatedTests, isolate: true },
  {
    ...onSource,
    name: 'source',
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: [...faultTests, ...builtTests, ...isolatedTests],
  },
  { ...onBuild, name: 'drill', include: [drillTest], sequence: { groupOrder: 1 } },
] satisfies TestProjectInlineConfiguration['test'][];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) =>
      projects.findIndex(({ name }) => name === project.name);
    return (await super.sort(files)).sort((first, second) => rank(first) - rank(second));
  }
}

export default defineConfig({
  resolve: { alias },
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // More than there are cores, since a test spends much of its time waiting for other processes.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    sequence: { sequencer: LongestFirst },
    projects: projects.map((project) => ({
      resolve: { alias },
      plugins: [recordSqlPlugin()],
      // Loading the modules anew for each file would take longer than most files' tests.
      test: { isolate: false, setupFiles: 'test/support/file-setup.ts', ...project },
    })),
  },
});
