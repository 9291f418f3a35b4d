import { CockpitError } from '../../model/errors';
import { WRITES } from '../cockpit/commands';
import { QUEUE_RUN } from '../jobs/commands';
import type { Call, Command, Format, Handler, Option } from '../shell/command';

interface Action {
  /** What follows the action's name, then what it does. */
  usage: [string, string];
  options: Record<string, Option>;
  formats?: Format[];
  load(): Promise<Handler>;
}

const loadEdit = async () => (await import('../cockpit/queue')).queue;

const LIST: Action = { usage: ['', ''], options: WRITES, load: loadEdit };

const ACTIONS: Record<string, Action> = {
  add: { usage: ['PROMPT', 'put a prompt last in the queue'], options: WRITES, load: loadEdit },
  move: {
    usage: ['PROMPT --before PROMPT', 'change the order'],
    options: { before: { value: 'PROMPT', help: 'With move: the slice that it goes ahead of' }, ...WRITES },
    load: loadEdit,
  },
  run: {
    usage: ['', 'build the slices unattended, onto a new branch'],
    options: QUEUE_RUN,
    formats: ['markdown'],
    load: async () => (await import('./run')).runQueue,
  },
  drop: {
    usage: ['PROMPT', "discard a parked slice's work, or leave a shipped slice out"],
    options: WRITES,
    load: async () => (await import('./run')).dropSlice,
  },
  land: {
    usage: ['[RUN] [--through PROMPT]', 'bring the shipped slices into your branch'],
    options: {
      through: { value: 'PROMPT', help: 'With land: stop after this slice' },
      branch: { value: 'NAME', help: 'With land: land on a new branch instead of yours' },
      round: { help: 'With land: if a slice conflicts or fails a gate, give its writer a round to fix it' },
      here: { help: 'With land: land on this branch, even if the queue started from another' },
      ...WRITES,
    },
    load: async () => (await import('./land')).land,
  },
  try: {
    usage: ['[RUN]', 'start the app as the queue left it'],
    options: { 'trust-gates': { help: "Run the commands that the prompt and the project's scripts suggest" } },
    load: async () => (await import('./try')).tryQueue,
  },
  pr: {
    usage: ['[RUN]', 'push the shipped slices, and open a pull request'],
    options: {
      branch: { value: 'NAME', help: 'With land: land on a new branch instead of yours. With pr: the branch to push' },
      remote: { value: 'NAME', help: 'With pr: the remote to push to' },
      ...WRITES,
    },
    load: async () => (await import('./pull-request')).pullRequest,
  },
  discard: {
    usage: ['[RUN]', "remove the queue's branch and parked work"],
    options: WRITES,
    load: async () => (await import('./discard')).discard,
  },
};

const OPTIONS: Record<string, Option> = Object.assign({}, ...Object.values(ACTIONS).map(({ options }) => options));

export const QUEUE_COMMAND: Command = {
  name: 'queue',
  args: '[ACTION]',
  summary: 'List or reorder the queued prompts, build them unattended, and land the result',
  details: [
    'With no action it lists the queue. The actions:',
    ...Object.entries(ACTIONS).map(([name, { usage }]) => `  ${`${name} ${usage[0]}`.padEnd(32)}${usage[1]}`),
  ].join('\n'),
  options: OPTIONS,
  formats: ['json', 'markdown'],
  load: async () => async (call) => (await actionOf(call).load())(call),
};

/** An option of another action is refused: passing over it could land or discard more than was meant. */
function actionOf(call: Call): Action {
  const [name] = call.args;
  const refuse = (cause: string) => new CockpitError('usage', `${cause} See "cockpit queue --help".`);
  const action = name === undefined ? LIST : Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw refuse(`"${name}" is not an action. Use one of: ${Object.keys(ACTIONS).join(', ')}.`);
  const command = name === undefined ? '"queue"' : `"queue ${name}"`;
  const stray = call.given.find((option) => option in OPTIONS && !(option in action.options));
  if (stray) {
    const users = Object.entries(ACTIONS).flatMap(([each, { options }]) => (stray in options ? `"queue ${each}"` : []));
    throw refuse(`--${stray} is for ${users.join(' and ')}, not ${command}, so nothing was done.`);
  }
  if (!['text', 'json', ...(action.formats ?? [])].includes(call.format))
    throw refuse(`${command} prints text or json, not ${call.format}.`);
  return action;
}
