import { kindOf, titleOf } from '../model/roles';
import type { Project } from '../runs/project';
import type { OpeningFacts } from '../runs/store';
import { askedLine } from '../verdict/show/asked';
import type { Step } from './plan/step';
import { agentFacts } from './plan/task';
import { ownSteps, tasksIn } from './plan/walk';
import { judgeFacts } from './steps/judge';
import { proofFacts } from './steps/proof';
import type { Known } from './steps/scope';

/** What a child's record says before its tree has run. The tree's first action tells what kind of run it is. */
export function openingFacts(project: Project, tree: Step, { frozen, review, author, earlier }: Known): OpeningFacts {
  for (const step of ownSteps(tree)) {
    if (step.kind === 'gates' || step.kind === 'trial') return { role: 'verify', asked: 'Run the gates' };
    if (step.kind === 'judge' && review) return judgeFacts(project, review, step.agent);
    if (step.kind === 'proof' && review) return proofFacts(step, review);
    if (step.kind === 'hand-back') return { role: step.brief.role, asked: titleOf(step.brief.role), author };
    const [task, another] = tasksIn(step);
    if (!task) continue;
    const { role } = task.brief;
    return {
      role,
      asked: frozen ? askedLine(titleOf(role), frozen.subject) : titleOf(role),
      ...frozen,
      author,
      follows: kindOf(role) === 'review' ? earlier : undefined,
      ...(!another && agentFacts(task.agent)),
    };
  }
  throw new Error('A child needs a step that does something');
}
