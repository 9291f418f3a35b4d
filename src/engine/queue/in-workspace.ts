// A tree is planned for the user's checkout, and then moved to a workspace.

import { join } from 'node:path';
import { pathInside } from '../../files/paths';
import { fillTemplate } from '../../files/shipped';
import { installsAnything } from '../../model/site';
import type { Workspace } from '../../workspace/workspace';
import type { Step } from '../plan/step';
import { stepsIn, tasksIn } from '../plan/walk';

/** A copy of a tree that works in the workspace, on what has changed since `base`. */
export function inWorkspace(planned: Step, { checkout, site }: Workspace, base: string): Step {
  const tree = structuredClone(planned);
  for (const step of stepsIn(tree)) {
    // They run the writer's code whatever their scripts say, and `gates-intact` tells when one was changed.
    if ('gates' in step) step.gates = { ...step.gates, cwd: join(checkout, site.folder), approved: {} };
    if (step.kind === 'review-due') step.target = { kind: 'since', rev: base };
    if (step.kind === 'write')
      step.task.brief.where.push(
        fillTemplate(`brief/${installsAnything(site) ? 'packages' : 'no-packages'}.md`).trim(),
      );
    for (const { brief } of tasksIn(step)) {
      for (const rule of brief.rules) {
        const inside = pathInside(brief.project, rule.file);
        if (inside !== undefined) rule.file = join(checkout, inside);
      }
      brief.project = checkout;
    }
  }
  return tree;
}
