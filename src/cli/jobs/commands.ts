import type { Command, Format, Option } from '../shell/command';

const formats: Format[] = ['json', 'markdown', 'sarif'];

const START: Record<string, Option> = {
  detach: { help: 'Start the run and print its id. Follow it with "cockpit runs follow"' },
  'dry-run': { help: 'Print the chosen backend, its arguments and the brief, and start nothing' },
  yes: { help: 'Go ahead without asking. This never approves a command taken from the repository' },
};

export const AGENT: Record<string, Option> = {
  backend: { value: 'ID', repeats: true, help: 'The agent CLI to use. Repeat it for several opinions' },
  model: { value: 'NAME', help: 'The model, for this run' },
  effort: { value: 'LEVEL', help: 'The reasoning effort, for this run' },
  caller: { value: 'ID', help: 'The agent that is running this command' },
  question: { value: 'TEXT', help: 'What you want to know' },
  tried: { value: 'TEXT', help: 'What was already tried' },
  'would-change': { value: 'TEXT', help: 'What would change your mind' },
  permissions: {
    value: 'strict|auto',
    help: "With auto, the agent's CLI approves its own actions, and we do not confine it",
  },
  timeout: { value: 'SECONDS', help: "The agent's time limit" },
  judge: { value: 'ID|author|off', help: 'The backend that judges whether the findings are right' },
  ...START,
};

const CHANGE: Record<string, Option> = {
  staged: { help: 'The staged changes' },
  commit: { value: 'REV', help: 'One commit' },
  base: { value: 'REF', help: "This branch's changes, compared with REF" },
  range: { value: 'A..B', help: 'A range of commits' },
};

const TARGET: Record<string, Option> = {
  ...CHANGE,
  whole: { help: 'The named files in full, even if they have changes. FILE:10-40 selects lines' },
};

const GATES: Record<string, Option> = {
  gate: { value: 'COMMAND', repeats: true, help: 'A command that must pass, in place of those suggested' },
  'trust-gates': { help: "Run the commands that the prompt and the project's scripts suggest" },
};

const GATE_TIME: Record<string, Option> = { timeout: { value: 'SECONDS', help: 'The time limit of each gate' } };

const WRITE: Record<string, Option> = {
  allow: { value: 'GLOB', repeats: true, help: 'Let the writer change only these paths' },
  tests: { value: 'required|optional', help: 'With optional, the change needs no test' },
  ...GATES,
};

const ROUNDS: Record<string, Option> = {
  rounds: { value: 'N', help: 'Send failed gates and findings back to the writer, up to N times' },
};

/** For work in a checkout of our own. */
const AWAY: Record<string, Option> = {
  reviewer: { value: 'ID', help: 'Who reviews the work' },
  setup: {
    value: 'COMMAND',
    help: "The command that installs dependencies in each workspace, in place of the profile's",
  },
  'host-network': {
    help: "Give the gates this machine's network, for a local database. Slices are then built one at a time",
  },
  'allow-unconfined': { help: 'Go ahead even if a writer or the gates have no sandbox' },
};

const ABOUT_ONE_TASK = ['question', 'tried', 'would-change'];
const UNATTENDED = Object.fromEntries(Object.entries(AGENT).filter(([name]) => !ABOUT_ONE_TASK.includes(name)));

export const QUEUE_RUN: Record<string, Option> = {
  max: { value: 'N', help: 'Build only the first N slices' },
  jobs: { value: 'N', help: 'Build up to N slices at once (default 1)' },
  rounds: { value: 'N', help: 'Send failed gates and findings back to the writer, up to N times (default 2)' },
  until: { value: 'TIME', help: 'Start no agent after this time, such as 06:30, 8h or an ISO time' },
  'max-tokens': { value: 'N', help: 'Start no agent after N tokens' },
  'wait-for-limits': { help: 'Wait for a usage limit to lift, and go on with the same backend' },
  ...AWAY,
  ...WRITE,
  ...UNATTENDED,
  backend: { value: 'ID', help: 'Who writes' },
};

const IMAGE: Record<string, Option> = { image: { value: 'FILE', repeats: true, help: 'A screenshot for the agent' } };

export const JOB_COMMANDS: Command[] = [
  {
    name: 'review',
    args: '[PATH...]',
    summary: 'Get a second opinion on your uncommitted changes, or on what you name',
    options: { ...TARGET, ...AGENT },
    formats,
    load: async () => (await import('./review')).review,
  },
  {
    name: 'implement',
    args: '[PROMPT|TASK]',
    summary: "Have an agent build the cockpit's next prompt, another prompt or a task",
    options: {
      ...WRITE,
      ...ROUNDS,
      isolated: { help: 'Build it in a workspace, on a new branch. "cockpit queue land" then brings it into yours' },
      ...AWAY,
      ...AGENT,
    },
    formats,
    load: async () => (await import('./write')).implement,
  },
  {
    name: 'audit',
    summary: "Have another vendor audit the session's work",
    options: { ...GATES, ...AGENT },
    formats,
    load: async () => (await import('./roles')).audit,
  },
  {
    name: 'verify',
    summary: 'Run and record the gates',
    options: { ...GATES, ...GATE_TIME, ...START },
    formats,
    load: async () => (await import('./write')).verify,
  },
  {
    name: 'prove',
    args: '[PATH...]',
    summary: 'Do my tests notice this change? Runs them without the change, and with its lines broken',
    options: { ...CHANGE, ...GATES, ...GATE_TIME, ...START },
    formats,
    load: async () => (await import('./prove')).prove,
  },
  {
    name: 'profile',
    summary: 'Approve or change the gates, commands and paths of this project',
    options: {
      gate: { value: 'COMMAND', repeats: true, help: "Replace the profile's gates with these" },
      'trust-gates': { help: 'Approve the gates that the project declares, and keep them beside any --gate' },
      command: { value: 'COMMAND', repeats: true, help: 'Add a command that the agent may run' },
      allow: { value: 'GLOB', repeats: true, help: 'Add a path that may always change' },
      setup: { value: 'COMMAND', help: 'The command that installs dependencies in a workspace' },
      preview: {
        value: 'COMMAND',
        help: 'The command that starts the app on $PORT, for pictures and for "queue try"',
      },
      'test-files': { value: 'GLOB', repeats: true, help: 'Count these files as tests, whatever their paths suggest' },
      'code-files': { value: 'GLOB', repeats: true, help: 'Count these files as code, whatever their paths suggest' },
      remove: { value: 'ENTRY', repeats: true, help: 'Remove a gate, a command, a path, the set-up or the preview' },
      network: { value: 'on|off', help: "Whether the agent's commands may use the network" },
      show: { help: 'Print the profile' },
    },
    formats: ['json'],
    load: async () => (await import('./profile')).profile,
  },
  {
    name: 'loop',
    args: '[PROMPT|TASK]',
    summary: 'Run the full loop: practices, implement, validate, coherence',
    options: {
      skip: { value: 'STAGE', repeats: true, help: 'Waive a stage' },
      continue: { value: 'RUN', help: 'Go on with a loop that stopped or is waiting' },
      result: { value: 'TEXT', help: 'With --continue: your result for the waiting stage' },
      ...WRITE,
      ...IMAGE,
      ...AGENT,
    },
    formats,
    load: async () => (await import('./write')).loop,
  },
  {
    name: 'role',
    args: 'ROLE [PATH...|TASK]',
    summary: 'Run any role: code-review-visual, research, unstuck, spec, plan, writer and more',
    options: { ...IMAGE, ...TARGET, ...WRITE, ...AGENT },
    formats,
    load: async () => (await import('./roles')).role,
  },
  {
    name: 'findings',
    summary: "List this checkout's open findings",
    details: 'It exits 1 when there are any. Act on one with "cockpit runs ACTION RUN FINDING".',
    formats: ['json'],
    load: async () => (await import('./open-findings')).openFindings,
  },
  {
    name: 'runs',
    args: '[ACTION RUN [FINDING...]]',
    summary: 'List runs, or act on one',
    details: [
      'RUN is an id, its last characters, or "last". The actions:',
      '  show | follow | cancel | diff RUN',
      '  resume RUN [--backend ID]       go on in the same conversation, or send the brief to ID',
      '  continue RUN [--message TEXT] [--allow GLOB]...   the next turn of a slice',
      '  undo RUN [PATH...] [--turn]     restore files; by default, those that you have not edited since',
      '  allow RUN PATH...               accept changes to these paths, and run the checks that were waiting',
      '  again RUN                       review the same target again',
      '  judge RUN [--judge ID]',
      '  rule RUN FINDING agree|disagree|unsure --reason TEXT [--at FILE:LINE --quote TEXT]',
      '  accept | reopen | defer RUN FINDING...',
      '  dismiss RUN FINDING... --reason TEXT',
      '  reply RUN FINDING --question TEXT',
      '  fix RUN FINDING...',
      '  test RUN [FILE:LINE...]         an agent writes tests for lines that the tests miss',
      '  prove RUN [FINDING...]          an agent writes a failing test and a fix, and we run them',
      "  apply RUN [FINDING...]          put a reproduced finding's test and fix in the project",
    ].join('\n'),
    options: {
      limit: { value: 'N', help: 'How many runs to list (default 50)' },
      reason: { value: 'TEXT', help: 'The reason for a ruling or a dismissal' },
      at: { value: 'FILE:LINE', help: 'With rule: the line of code that supports your ruling' },
      quote: { value: 'TEXT', help: 'With rule: the exact text of that line' },
      command: {
        value: 'COMMAND',
        repeats: true,
        help: 'With continue: a refused command that the writer may now run',
      },
      message: { value: 'TEXT', help: 'With continue: your answer, or what to do next' },
      'allow-unconfined': { help: "With prove: approve the agent's test commands, and run them with no sandbox" },
      turn: { help: 'With undo: only this turn of the slice' },
      ...ROUNDS,
      ...WRITE,
      ...AGENT,
    },
    formats,
    load: async () => (await import('./runs')).runs,
  },
];
