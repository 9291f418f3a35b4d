// All that the user can do next, for every front end. Stored records name these ids, so none may change or go.

interface About {
  run?: string;
  name?: string;
}

export type Words = string | ((about: About) => string);

export interface Action {
  /** What its button says, the editor's command that does it, and what follows `cockpit` on the command line. */
  job?: [label: string, command: string, line?: Words];
  /** The sentence that ends a refusal or a reason. The editor names its views and buttons, and never a flag. */
  advice?: [terminal: Words, editor: Words];
}

const continues = ({ run }: About) => `runs continue ${run} [--message TEXT]`;
const follows = ({ run }: About) => `runs follow ${run}  (or cancel)`;

/** verdict/show/next-actions.ts says when a run offers each. */
const ON_A_RUN = {
  'cancel-run': {
    job: ['Cancel run', 'cancelRun', follows],
    advice: [
      ({ run }) => `Wait for it, or cancel it in Runs or with "cockpit runs cancel ${run}".`,
      'Wait for it, or cancel it in Runs.',
    ],
  },
  resume: { job: ['Resume', 'resumeRun', ({ run }) => `runs resume ${run}`] },
  'send-afresh': {
    job: ['Send the same brief to…', 'retryRun', ({ run }) => `runs resume ${run} --backend ID`],
    advice: [
      ({ run, name = 'ID' }) => `Send the brief again with "cockpit runs resume ${run} --backend ${name}".`,
      'Run it again with a backend that you pick.',
    ],
  },
  doctor: {
    job: ['Doctor', 'doctor', 'doctor'],
    advice: ['"cockpit doctor" shows what is wrong.', 'Doctor shows what is wrong.'],
  },
  'continue-loop': { job: ['Continue the loop', 'continueLoop', ({ run }) => `loop --continue ${run}`] },
  'continue-slice': { job: ['Continue', 'continueSlice', continues] },
  allow: { job: ['Accept paths…', 'allowPaths', ({ run }) => `runs allow ${run} PATH...`] },
  'allow-commands': {
    job: ['Allow and continue…', 'allowCommands', ({ run }) => `runs continue ${run} --command COMMAND`],
  },
  verify: { job: ['Verify', 'verify', 'verify'] },
  'name-gate': {
    job: ['Add a gate…', 'editProfile', 'profile'],
    advice: ['Name one with --gate COMMAND, or add one to the project profile.', 'Add one to the project profile.'],
  },
  judge: { job: ['Judge these findings', 'judge', ({ run }) => `runs judge ${run}`] },
  prove: { job: ['Prove these findings', 'proveFindings', ({ run }) => `runs prove ${run} [FINDING...]`] },
  'prove-again': { job: ['Try the tests again', 'proveChangeAgain', ({ run }) => `runs again ${run}`] },
  apply: { job: ['Apply the proved fixes', 'applyProofs', ({ run }) => `runs apply ${run} [FINDING...]`] },
  'have-it-fixed': {
    job: ['Fix findings…', 'fixFindings', ({ run }) => `runs fix ${run} FINDING...`],
    advice: [
      ({ run, name }) => `Have an agent fix it with "cockpit runs fix ${run} ${name}".`,
      'Have an agent fix the finding instead.',
    ],
  },
  'test-lines': { job: ['Test the missed lines…', 'testLines', ({ run }) => `runs test ${run} [FILE:LINE...]`] },
  'review-again': { job: ['Review again', 'reviewAgain', ({ run }) => `runs again ${run}`] },
  audit: { job: ['Audit', 'audit', 'audit'] },
  close: {
    job: ['Close session', 'closeSession', 'close'],
    advice: ['Close the session with "cockpit close".', 'Close the session.'],
  },
  changes: { job: ['Show changes', 'showChanges', ({ run }) => `runs diff ${run}`] },
  undo: { job: ['Undo run…', 'undoRun', ({ run }) => `runs undo ${run}`] },
} as const satisfies Record<string, Action>;

/** verdict/show/queue-offers.ts says when a queue, or one of its slices, offers each. */
const ON_A_QUEUE = {
  answer: { job: ['Answer…', 'continueParkedSlice', ({ run }) => `runs continue ${run} --message ANSWER`] },
  'continue-parked': { job: ['Continue…', 'continueParkedSlice', continues] },
  'send-back': {
    job: ['Send back…', 'sendBackSlice', ({ run }) => `runs continue ${run} --message TEXT  (send a slice back)`],
  },
  'leave-out': { job: ['Leave out…', 'leaveOutSlice', ({ name }) => `queue drop ${name}  (leave a slice out)`] },
  // In the terminal, the slice's own rows show the folder.
  'open-slice': { job: ['Open in a window', 'openSlice'] },
  drop: { job: ['Drop…', 'dropSlice', ({ name }) => `queue drop ${name}`] },
  'land-through': { job: ['Land up to here…', 'landQueue', ({ run, name }) => `queue land ${run} --through ${name}`] },
  'land-queue': { job: ['Land…', 'landQueue', ({ run }) => `queue land ${run}`] },
  'land-on-branch': {
    job: ['Land on a new branch…', 'landQueueOnBranch', ({ run }) => `queue land ${run} --branch NAME`],
  },
  'read-night': { job: ['Read the night', 'readQueue', ({ run }) => `runs diff ${run}`] },
  // These are of the editor's reading guide.
  'read-slice': { job: ['Read', 'readQueue'] },
  'read-whole': { job: ['Read all of it', 'readWholeSlice'] },
  'mark-read': { job: ['Mark as read', 'markSliceRead'] },
  'send-comments': { job: ['Send the comments', 'sendComments'] },
  'try-it': { job: ['Try it', 'tryQueue', ({ run }) => `queue try ${run}`] },
  'pull-request': { job: ['Open a pull request…', 'openPullRequest', ({ run }) => `queue pr ${run}`] },
  'stop-queue': { job: ['Stop the queue', 'cancelRun', follows] },
  'run-queue': {
    job: ['Run the queue again', 'runQueue', 'queue run'],
    advice: ['"cockpit queue run" picks up where it stopped.', 'Run the queue again to pick up where it stopped.'],
  },
  'host-network': {
    job: ["Run it with this machine's network", 'runQueueOnHostNetwork', 'queue run --host-network'],
    advice: [
      'If the tests need a local database, pass --host-network, which builds one slice at a time. If they need something installed, run "cockpit profile --setup COMMAND".',
      "If the tests need a local database, run the queue with this machine's network. If they need something installed, add a set-up command to the project profile.",
    ],
  },
  'edit-profile': { job: ['Edit the profile…', 'editProfile', 'profile'] },
  discard: { job: ['Discard…', 'discardQueue', ({ run }) => `queue discard ${run}`] },
} as const satisfies Record<string, Action>;

/** These have no button. */
const ADVICE = {
  'list-runs': ['"cockpit runs" lists the runs.', 'The Runs view lists the runs.'],
  'show-run': [({ run }) => `"cockpit runs show ${run}" shows its state.`, "The run's page shows its state."],
  'follow-run': [({ run }) => `Follow it with "cockpit runs follow ${run}".`, 'Follow it in Runs.'],
  'tell-writer': [
    ({ run }) => `Give one with "cockpit runs continue ${run} --message TEXT".`,
    'Try again, and type a message.',
  ],
  'hand-back': [
    ({ run }) =>
      `Read its brief, then continue the loop with your result (cockpit loop --continue ${run} --result TEXT).`,
    'Read its brief, then continue the loop with your result.',
  ],
  'give-result': [
    ({ name }) => `Give it with --result TEXT, or waive it with --skip ${name}.`,
    'Give it when you continue the loop, or skip the stage.',
  ],
  'allow-more-time': [
    'Set the time limit with --timeout, or timeout_seconds in config.toml.',
    'Set the time limit with timeout_seconds in config.toml.',
  ],
  'name-model': [
    ({ name }) => `Pass --model PROVIDER/MODEL, or set ${name} under [models] in config.toml.`,
    ({ name }) => `Set ${name} under [models] in config.toml.`,
  ],
  'other-model': [
    ({ name }) =>
      `Choose another model with --model, or set ${name} under [models] in config.toml. "cockpit doctor" lists the models.`,
    ({ name }) => `Set ${name} to another model under [models] in config.toml. Doctor lists the models.`,
  ],
  'pin-backend': [
    'Pick one backend with --backend, or set [models] in config.toml in place of --model.',
    'Pick one backend, or set [models] in config.toml.',
  ],
  'allow-auto': [
    'Choose another backend, or allow it with --permissions auto.',
    'Choose another backend, or allow it with permissions = "auto" under [cockpit] in config.toml.',
  ],
  'name-findings': [
    ({ run, name = 'FINDING' }) => `Name the findings to fix, as in "cockpit runs fix ${run} ${name}".`,
    'Pick the findings to fix.',
  ],
  'name-preview': [
    'Set the command with "cockpit profile --preview COMMAND". The app must listen on the port in $PORT.',
    'Add a line "preview: COMMAND" to the project profile. The app must listen on the port in $PORT.',
  ],
  'name-remote': ['Name one with --remote NAME.', 'Set remote.pushDefault in your git settings.'],
  'name-branch': [
    'Or open a new pull request with --branch NAME.',
    'Or use Land on a new branch, and push that branch.',
  ],
  'give-reason': ['Give one with --reason TEXT.', 'Dismiss it again, and type a reason.'],
  'pick-other-target': [
    ({ name }) => `Review ${name ? `the branch with --base ${name}, or ` : ''}the last commit with --commit HEAD.`,
    'Review the branch or the last commit instead.',
  ],
  'create-cockpit': ['"cockpit init" makes a new one.', 'Run "Create a cockpit" to make one.'],
  'plan-slices': [
    '"cockpit plan GOAL" has an agent plan some slices, and "cockpit new prompt SLUG" drafts one.',
    'Plan slices has an agent plan some, and New prompt drafts one.',
  ],
  'new-prompt': ['"cockpit new prompt SLUG" drafts one.', 'New prompt drafts one.'],
  sync: ['"cockpit sync" can repair it.', 'Run "Repair the cockpit" to fix it.'],
  check: [
    'Run "cockpit check" to see where, and correct it first.',
    'The Problems panel shows where. Correct it first.',
  ],
  'close-again': [
    'To commit with the hook\'s fixes, run "cockpit close" again.',
    "Close the session again to commit with the hook's fixes.",
  ],
  'give-message': [
    "Give another message with --message TEXT. If all your work is already committed, it is used for the cockpit's own commit.",
    'Close the session again, and choose Change the commit message.',
  ],
  'draft-close': [
    'Start from the output of "cockpit close --draft".',
    'Close the session to start from a fresh draft.',
  ],
  override: [
    'To close anyway, give --override REASON. The log records it.',
    'Fix this, or close anyway with a reason, which the log records.',
  ],
} satisfies Record<string, Action['advice']>;

export const JOBS = { ...ON_A_RUN, ...ON_A_QUEUE };
export type JobId = keyof typeof JOBS;
export type ActionId = JobId | keyof typeof ADVICE;

const withoutJob = Object.fromEntries<Action>(Object.entries(ADVICE).map(([id, advice]) => [id, { advice }]));
export const ACTIONS: Record<ActionId, Action> = { ...(withoutJob as Record<keyof typeof ADVICE, Action>), ...JOBS };
