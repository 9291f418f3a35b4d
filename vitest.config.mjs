import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const slow = { testTimeout: 360_000, hookTimeout: 360_000 };
// An editor and its browser fill the machine.
const oneAtATime = { fileParallelism: false, sequence: { groupOrder: 1 } };
const setupFiles = ['test/support/isolate.ts'];

/** The core's many short files keep every worker busy to the end, where one long file would leave the others idle. */
class CoreLast extends BaseSequencer {
  async sort(files) {
    const rank = ({ project }) => Number(project.name === 'core');
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Most tests wait for the processes that they start, so two workers leave two cores partly idle.
    maxWorkers: 3,
    sequence: { sequencer: CoreLast },
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: [
            'test/proof/**',
            'test/agents/**',
            'test/stacks/**',
            'test/editor/**',
            'test/windows/**',
            'test/.cache/**',
          ],
          testTimeout: 90_000,
          hookTimeout: 90_000,
          setupFiles,
        },
      },
      { test: { name: 'proof', include: ['test/proof/*.test.ts'], setupFiles, ...slow } },
      { test: { name: 'agents', include: ['test/agents/*.test.ts'], setupFiles, ...slow } },
      { test: { name: 'stacks', include: ['test/stacks/*.test.ts'], setupFiles, ...slow, testTimeout: 900_000 } },
      { test: { name: 'windows', include: ['test/windows/*.test.ts'], setupFiles, ...slow } },
      { test: { name: 'editor', include: ['test/editor/*.test.ts'], setupFiles, ...oneAtATime, ...slow } },
    ],
  },
});
