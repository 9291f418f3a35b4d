import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inRealFolder, pathInside } from '../../files/paths';
import type { ImplementRequest } from '../../jobs/implement';
import type { ReviewRequest } from '../../jobs/review';
import type { AgentOptions } from '../../jobs/setup/choose-agent';
import { type Context, type Origin, openContext } from '../../jobs/setup/context';
import type { GateOptions } from '../../jobs/slice/profile';
import { CockpitError } from '../../model/errors';
import type { Target } from '../../model/subject';
import { isRounds, MAX_ROUNDS, MAX_TIMEOUT_SECONDS } from '../../routing/settings';
import type { Call } from '../shell/command';

type Place = Pick<Context, 'root' | 'cwd'>;

export function originOf(call: Call): Origin {
  return {
    cwd: call.cwd,
    env: call.env,
    ask: call.ask,
    wording: 'terminal',
    caller: call.value('caller'),
    dryRun: call.flag('dry-run'),
  };
}

export async function contextOf(call: Call): Promise<Context> {
  const context = await openContext(originOf(call));
  const { path, unknownSettings } = context.config;
  for (const key of unknownSettings) call.note(`${path}: [cockpit] ${key} is not a setting, so it has no effect.`);
  return context;
}

// An option that is read counts as used, so a handler calls only the readers whose options its job takes.

export function readerOptions(call: Call): Omit<ReviewRequest, 'target'> {
  return {
    backends: call.values('backend'),
    ...launchOptions(call),
    ...askedOptions(call),
    judge: call.value('judge'),
    images: call.values('image'),
  };
}

export function writerOptions(call: Call, context: Place): ImplementRequest {
  return {
    ...agentOptions(call),
    ...askedOptions(call),
    ...boundsOptions(call, context),
    judge: call.value('judge'),
    images: call.values('image'),
    rounds: roundsOf(call),
  };
}

export function agentOptions(call: Call): AgentOptions {
  const [backend, another] = call.values('backend');
  if (another !== undefined)
    throw new CockpitError('usage', 'This job takes one --backend. Only a review can have several.');
  return { backend, ...launchOptions(call) };
}

function launchOptions(call: Call): Pick<AgentOptions, 'model' | 'effort' | 'permissions' | 'timeoutSeconds'> {
  return {
    model: call.value('model'),
    effort: call.value('effort'),
    permissions: eitherOf(call, 'permissions', 'strict', 'auto'),
    timeoutSeconds: positive(call, 'timeout', MAX_TIMEOUT_SECONDS),
  };
}

export function askedOptions(call: Call): Pick<ReviewRequest, 'question' | 'tried' | 'wouldChange'> {
  return { question: call.value('question'), tried: call.value('tried'), wouldChange: call.value('would-change') };
}

function eitherOf<Word extends string>(call: Call, name: string, ...words: Word[]): Word | undefined {
  const given = call.value(name);
  const word = words.find((each) => each === given);
  if (word || given === undefined) return word;
  throw new CockpitError('usage', `--${name} takes ${words.join(' or ')}, not "${given}".`);
}

function roundsOf(call: Call): number | undefined {
  const text = call.value('rounds');
  if (text === undefined) return undefined;
  if (text.trim() && isRounds(Number(text))) return Number(text);
  throw new CockpitError('usage', `--rounds takes a whole number from 0 to ${MAX_ROUNDS}, not "${text}".`);
}

export function boundsOptions(call: Call, context: Place): GateOptions & Pick<ImplementRequest, 'allow' | 'tests'> {
  return {
    allow: allowedIn(call, context),
    tests: eitherOf(call, 'tests', 'required', 'optional'),
    ...gateOptions(call),
  };
}

export function allowedIn(call: Call, context: Place): string[] {
  return filled(call, 'allow').map((glob) => treeGlob(context, glob));
}

export function gateOptions(call: Call): GateOptions {
  return { gates: filled(call, 'gate'), trustGates: call.flag('trust-gates') };
}

function filled(call: Call, name: string): string[] {
  const values = call.values(name);
  if (values.every((value) => value.trim())) return values;
  throw new CockpitError('usage', `--${name} was given an empty value. Fill it in, or leave it out.`);
}

/** Like any path on a command line, a glob starts from the current folder, unless it plainly starts from the root. */
export function treeGlob(place: Place, glob: string): string {
  const [first = ''] = glob.split('/');
  const fromRoot = first !== '' && !existsSync(join(place.cwd, first)) && existsSync(join(place.root, first));
  return fromRoot ? glob : treePath(place, glob);
}

export function positive(call: Call, name: string, most: number): number | undefined {
  const text = call.value(name);
  if (text === undefined) return undefined;
  const value = Number(text);
  if (value > 0 && value <= most) return value;
  throw new CockpitError('usage', `--${name} takes a number above 0 and up to ${most}, not "${text}".`);
}

/** The target that the flags and paths name, if they name one. Named files that have no changes are read whole. */
export function targetOf(
  call: Call,
  context: Context,
  args: string[],
): Partial<Pick<ReviewRequest, 'target' | 'orElse'>> {
  const selection =
    args.length === 1 && !existsSync(resolve(call.cwd, args[0] ?? ''))
      ? /^(.+):(\d+)(?:-(\d+))?$/.exec(args[0] ?? '')
      : null;
  const sentence = args.find((arg) => /\s.*\?$/.test(arg) && !existsSync(resolve(call.cwd, arg)));
  if (sentence) throw new CockpitError('usage', `"${sentence}" is not a path. Pass a question with --question TEXT.`);
  const named = (selection?.[1] ? [selection[1]] : args).map((path) => treePath(context, path));
  const paths = named.length > 0 ? named : undefined;
  const [base, rev, range] = ['base', 'commit', 'range'].map((name) => call.value(name));
  const lines = selection ? { start: Number(selection[2]), end: Number(selection[3] ?? selection[2]) } : undefined;
  const whole: Target = { kind: 'files', paths: named, lines };
  const targets: (Target | false)[] = [
    call.flag('staged') && { kind: 'staged', paths },
    base !== undefined && { kind: 'branch', base, paths },
    rev !== undefined && { kind: 'commit', rev, paths },
    range !== undefined && { kind: 'range', range, paths },
    (call.flag('whole') || lines !== undefined) && whole,
  ];
  const [target, another] = targets.filter((each) => each !== false);
  if (another) {
    const given = ['staged', 'commit', 'base', 'range', 'whole'].filter((name) => call.given.includes(name));
    throw new CockpitError(
      'usage',
      `Give only one of ${[...given.map((name) => `--${name}`), ...(lines ? ['a range of lines'] : [])].join(' and ')}.`,
    );
  }
  if (target === whole && !paths)
    throw new CockpitError('usage', '--whole needs the files to review. Name them after it.');
  if (target) return { target };
  return paths ? { target: { kind: 'uncommitted', paths }, orElse: whole } : {};
}

/** A path from the command line, as a path of the working tree. */
export function treePath({ root, cwd }: Place, path: string): string {
  const full = resolve(cwd, path);
  const inside = pathInside(root, full) ?? pathInside(root, inRealFolder(full));
  if (inside !== undefined) return inside || '.';
  throw new CockpitError(
    'usage',
    `${path} is outside ${root}. Name a path inside it, or run the command from its own project.`,
  );
}
