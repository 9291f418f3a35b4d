// What a queue does around the steps of a slice's turn.

import type { SliceStage } from '../../model/queue';
import type { Step } from '../plan/step';
import { stepsIn } from '../plan/walk';
import type { Overseer } from '../steps/scope';
import type { Bench } from './bench';
import { markersLeft } from './markers';
import { gatesOnCommit } from './on-commit';
import { backToBase } from './open';
import { settleTurn } from './work';

const STAGE_OF: Partial<Record<Step['kind'], SliceStage>> = {
  write: 'writing',
  gates: 'gates',
  'review-due': 'review',
};
/** A writer that asks for other packages in every turn is getting nowhere. */
const MOST_INSTALLS_HEARD = 3;

/** Follows a turn's steps, and holds back those that would spend what the queue may not. */
export function overseerOf(bench: Bench, tree: Step, isPaidFor: (step: Step) => boolean): Overseer {
  const { workspace } = bench;
  const agents = {
    write: bench.writer,
    'review-due': stepsIn(tree).findLast((step) => step.kind === 'read')?.tasks[0]?.agent,
  };
  return {
    afterWriter: () => backToBase(workspace, bench.slice.base ?? 'HEAD'),
    settleTurn: (id) => settleTurn(bench, id),
    gatesOnCommit: (scope, plan) => gatesOnCommit(bench, scope, plan),
    conflictsLeft: () => markersLeft(workspace.checkout, bench.notes.conflicts),
    spent: (run) => bench.count(run),
    isNews(packages) {
      const { installsHeard = [] } = bench.notes;
      if (installsHeard.includes(packages) || installsHeard.length >= MOST_INSTALLS_HEARD) return false;
      bench.note({ installsHeard: [...installsHeard, packages] });
      return true;
    },
    async entering(step) {
      if (step.kind === 'write' || step.kind === 'review-due') {
        // An agent takes minutes, in which another slice can use it.
        await bench.leaveSpare();
        const agent = agents[step.kind];
        if (agent && !isPaidFor(step)) await bench.waitFor(agent.backend);
      }
      const stage = STAGE_OF[step.kind];
      if (stage) bench.change({ stage, reason: 'It is under way.' });
    },
  };
}
