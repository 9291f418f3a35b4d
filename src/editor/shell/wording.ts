import type { Wording } from '../../model/next-step';

/** Each next step, as the editor says it: by its views, buttons and commands, and never by a flag. */
export const EDITOR_WORDING: Wording = {
  'list-runs': () => 'The Runs view lists the runs.',
  'follow-run': () => 'Follow it in Runs.',
  'cancel-run': () => 'Wait for it, or cancel it in Runs.',
  'continue-loop': () => 'Continue its loop from Runs.',
  'hand-back': () => 'Read its brief, then continue the loop with your result.',
  'give-result': () => 'Give it when you continue the loop, or skip the stage.',
  'review-again': () => 'Use Review again.',
  'send-afresh': () => 'Run it again with a backend that you pick.',
  'allow-more-time': () => 'Give it with timeout_seconds in config.toml.',
  doctor: () => 'Doctor shows what is wrong.',
  'name-model': ({ name }) => `Set ${name} under [models] in config.toml.`,
  'other-model': ({ name }) => `Set ${name} to another under [models] in config.toml. Doctor lists them.`,
  'pin-backend': () => 'Pick one backend, or set [models] in config.toml.',
  'allow-auto': () => 'Choose another backend, or allow it with permissions = "auto" under [cockpit] in config.toml.',
  'name-gate': () => 'Add one to the project profile.',
  'name-findings': () => 'Pick the findings to fix.',
  'give-reason': () => 'Dismiss it again, and type one.',
  'pick-other-target': () => 'Review the branch or the last commit instead.',
  'create-cockpit': () => 'Create a cockpit makes a new one.',
  'new-prompt': () => 'New prompt drafts one.',
  check: () => 'Problems shows where. Correct it first.',
  close: () => 'Close the session to settle it.',
  'draft-close': () => 'Close the session to start from a fresh draft.',
  override: () => 'Settle this, or close all the same with a reason, which the log records.',
};
