import type { Step } from '../../engine/plan/step';
import { stepsIn } from '../../engine/plan/walk';
import { carriedOn, type Session } from '../../session/session';

/** A later turn is work of the session that is open now. */
export function moveToSession(plan: Step, session: Session): void {
  for (const step of stepsIn(plan)) {
    if (step.kind === 'write') step.session = carriedOn(step.session, session);
    if ('gates' in step) step.gates.session = carriedOn(step.gates.session, session);
  }
}
