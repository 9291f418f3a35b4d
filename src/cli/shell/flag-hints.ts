import type { Topic } from '../../model/ask';

/** How to answer a question in advance. Shown when nobody is there to ask. */
export const FLAG_HINTS: Record<Topic, string> = {
  backend: 'Name one with --backend ID, or set it under [defaults] in config.toml.',
  close: 'Pass --yes to close. To write the log and the next prompt yourself, start from "cockpit close --draft".',
  discard: 'Pass --yes to discard it.',
  gates:
    'These commands come from the repository. Pass --trust-gates too to run them, or name your own with --gate COMMAND.',
  'go-ahead': 'Pass --yes to go ahead.',
  judge: 'Name the judge with --judge ID.',
  land: 'Pass --yes to land.',
  limited: 'Pass --yes to try it anyway, or --backend ID for another.',
  'no-sandbox': 'Pass --allow-unconfined too, since part of this has no sandbox.',
  'other-branch': 'Switch to the branch that the queue started from, or pass --here --yes to land on this one.',
  'outside-rules': 'Set send_outside_rules under [cockpit] in config.toml.',
  profile:
    'Commands from the repository need your approval. Pass --trust-gates to run these, or name your own with --gate COMMAND.',
  preview: 'Pass --trust-gates to run it, or set your own with "cockpit profile --preview COMMAND".',
  push: 'Pass --yes to push it.',
  question: 'Pass it with --question TEXT.',
  repair: 'Pass --yes to repair it.',
  replace: 'Pass --yes to replace it.',
  reviewer: 'Name one with --reviewer ID, or set code-review under [defaults] in config.toml.',
  shipped: 'Pass --shipped, --unfinished or --other-work.',
  task: 'There is no cockpit here, so give the task as the argument.',
  unconfined: 'Pass --allow-unconfined to go ahead anyway.',
  'unconfined-tests': 'Once you have read these commands, pass --allow-unconfined.',
  unstaged: 'Stage or commit them first, or pass --yes to review without them.',
  writer: 'Pass --yes to go ahead, and --allow GLOB to set the paths.',
};
