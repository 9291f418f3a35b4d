import type { Wording } from '../../model/next-step';

/** Each next step, as the command line says it. */
export const WORDING: Wording = {
  'list-runs': () => '"cockpit runs" lists the runs.',
  'follow-run': ({ run }) => `Follow it with "cockpit runs follow ${run}".`,
  'cancel-run': ({ run }) => `Wait for it, or cancel it in Runs or with "cockpit runs cancel ${run}".`,
  'continue-loop': ({ run }) => `Continue its loop with "cockpit loop --continue ${run}".`,
  'continue-slice': ({ run }) => `Go on with "cockpit runs continue ${run}"; --message TEXT tells it more.`,
  'hand-back': ({ run }) =>
    `Read its brief, then continue the loop with your result (cockpit loop --continue ${run} --result TEXT).`,
  'give-result': ({ name }) => `Give it with --result TEXT, or waive it with --skip ${name}.`,
  'review-again': ({ run }) => `Review again with "cockpit runs again ${run}".`,
  'have-it-fixed': ({ run, name }) => `Have an agent fix it with "cockpit runs fix ${run} ${name}".`,
  'send-afresh': ({ run, name = 'ID' }) => `Send the brief afresh with "cockpit runs resume ${run} --backend ${name}".`,
  'allow-more-time': () => 'Give it with --timeout, or timeout_seconds in config.toml.',
  doctor: () => '"cockpit doctor" shows what is wrong.',
  'name-model': ({ name }) => `Pass --model PROVIDER/MODEL, or set ${name} under [models] in config.toml.`,
  'other-model': ({ name }) =>
    `Choose another with --model, or set ${name} under [models] in config.toml. "cockpit doctor" lists them.`,
  'pin-backend': () => 'Pin one with --backend, or set [models] in config.toml in place of --model.',
  'allow-auto': () => 'Choose another backend, or allow it with --permissions auto.',
  'name-gate': () => 'Name one with --gate COMMAND, or add one to the project profile.',
  'name-findings': ({ run }) => `Name the findings to fix, as in "cockpit runs fix ${run} 1 3".`,
  'give-reason': () => 'Give one with --reason TEXT.',
  'pick-other-target': ({ name }) =>
    `Review ${name ? `the branch with --base ${name}, or ` : ''}the last commit with --commit HEAD.`,
  'create-cockpit': () => '"cockpit init" makes a new one.',
  'new-prompt': () => '"cockpit new prompt SLUG" drafts one.',
  sync: () => '"cockpit sync" can repair it.',
  check: () => 'Run "cockpit check" to see where, and correct it first.',
  close: () => 'Run "cockpit close" to settle it.',
  'close-again': () => 'To go on with the hook\'s fixes, run "cockpit close" again.',
  'give-message': () => "Give another with --message TEXT. When all the work is committed, it is the state commit's.",
  'draft-close': () => 'Start from the output of "cockpit close --draft".',
  'run-queue': () => '"cockpit queue run" picks up where it stopped.',
  'host-network': () =>
    'If the tests need a local database, pass --host-network, which builds one slice at a time. If they need something installed, give "cockpit profile --setup COMMAND".',
  'land-queue': ({ run }) => `"cockpit queue land ${run}" brings the shipped slices into your branch.`,
  override: () => 'To close all the same, give --override REASON. The log records it.',
};
