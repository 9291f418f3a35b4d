import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalText } from './schema';

/** What the user can do next. The core only names it: the command line words it with flags, and the editor without. */
export const NEXT_STEP = v.object({
  action: v.picklist([
    'list-runs',
    'follow-run',
    'cancel-run',
    'continue-loop',
    'continue-slice',
    'hand-back',
    'give-result',
    'review-again',
    'have-it-fixed',
    'send-afresh',
    'allow-more-time',
    'doctor',
    'name-model',
    'other-model',
    'pin-backend',
    'allow-auto',
    'name-gate',
    'name-findings',
    'give-reason',
    'pick-other-target',
    'create-cockpit',
    'new-prompt',
    'check',
    'sync',
    'close',
    'close-again',
    'give-message',
    'draft-close',
    'override',
    'run-queue',
    'host-network',
    'land-queue',
  ]),
  /** The run that it is about. */
  run: optionalText,
  /** The backend, stage, branch or finding that it is about. */
  name: optionalText,
});
export type NextStep = Infer<typeof NEXT_STEP>;

/** One front end's sentence for each action. */
export type Wording = Record<NextStep['action'], (step: NextStep) => string>;
