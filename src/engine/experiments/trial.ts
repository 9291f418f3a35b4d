import type { Classifier } from '../../evidence/classifier';
import type { Excuse } from '../../evidence/experiments/checks';
import type { Files } from '../../git/tree-files';
import type { Infer } from '../../model/schema';
import type { EXPERIMENTS } from '../plan/attempt';
import type { TestRuns } from '../workspace/test-runs';
import type { Variations } from './variations';

/** A change, ready for the experiments. */
export interface Trial extends Pick<Infer<typeof EXPERIMENTS>, 'tests' | 'mutantSeconds' | 'lines'> {
  runs: TestRuns;
  variations: Variations;
  /** The changed files as they were. */
  before: Files;
  kindOf: Classifier;
  /** The writer's reason for having no test. */
  reason?: string;
  /** Without one, nobody could give a reason. */
  hasWriter: boolean;
}

export function excuseOf({ reason, tests }: Trial, kinds: string[]): Excuse {
  return { reason, kinds, required: tests === 'required' };
}
