// A tree is planned for the user's checkout, and then moved to one of ours.

import { join } from 'node:path';
import { pathInside } from '../../files/paths';
import type { Room } from '../../sandbox/room';
import type { Step } from '../plan/step';
import { stepsIn, tasksIn } from '../plan/walk';

/** A copy of a tree that works in the room, on what has changed since `base`, with `leftovers` being no part of that. */
export function inRoom(planned: Step, room: Room, folder: string, base: string, leftovers: string[]): Step {
  const tree = structuredClone(planned);
  for (const step of stepsIn(tree)) {
    if ('gates' in step) {
      const except = [...new Set([...step.gates.except, ...leftovers])];
      step.gates = { ...step.gates, cwd: join(room.checkout, folder), except, room };
    }
    if (step.kind === 'review-due') step.target = { kind: 'since', rev: base, except: leftovers };
    for (const { brief } of tasksIn(step)) {
      for (const rule of brief.rules) {
        const inside = pathInside(brief.project, rule.file);
        if (inside !== undefined) rule.file = join(room.checkout, inside);
      }
      brief.project = room.checkout;
    }
  }
  return tree;
}

/** A slice's gates run its writer's code whatever their scripts say, and `gates-intact` tells when one was changed. */
export function trustScripts(tree: Step): void {
  for (const step of stepsIn(tree)) if ('gates' in step) step.gates.approved = {};
}
