import path from 'node:path';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { againstNode } from './measure.mjs';

const TARGETS = [
  [35, 4],
  [350, 6],
  [3500, 20],
];

/** `check` and `status` as whole processes, with no cache on disk. */
export async function* cockpit({ scratch, env }) {
  for (const [prompts, target] of TARGETS) {
    const cwd = path.join(scratch, `cockpit-${prompts}`);
    makeCockpit(cwd, prompts);
    for (const command of ['check', 'status']) {
      yield { name: `${command}, ${prompts} prompts`, target, ...(await againstNode([command], { cwd, env })) };
    }
  }
}
