import { partsOf } from '../model/relation';
import type { Run } from '../model/run';

/** The stage that has stopped a loop by objecting to an agent's work, which can go back to that agent. */
export function objectingStage(loop: Run): Run | undefined {
  if (loop.role !== 'loop' || loop.outcome !== 'failed') return undefined;
  const last = loop.children.at(-1);
  const hasWriter = partsOf(loop).some(({ stage, backend }) => stage === 'implement' && backend !== null);
  return hasWriter && last?.recommendation === 'fix' && last.stage !== 'implement' ? last : undefined;
}
