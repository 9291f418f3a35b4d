import { backendName } from '../../backends/names';
import type { Tests } from '../../engine/plan/attempt';
import { authorOf } from '../../jobs/setup/authorship';
import type { Asked } from '../../jobs/setup/brief-base';
import { routeFor } from '../../jobs/setup/choose-agent';
import type { Context } from '../../jobs/setup/context';
import { backendChoice, installedBackends } from '../../jobs/setup/pick-backend';
import { codeOf } from '../../model/errors';
import { ROLES, type Role } from '../../model/roles';
import { count, oneLine } from '../../model/text';
import { modelsOf } from '../../tools/doctor';
import { pickOne, pickSeveral, type Row } from './ask';
import { plain } from './plain';

export interface Options extends Asked {
  backends?: string[];
  model?: string;
  effort?: string;
  rounds?: number;
  tests?: Tests;
  isolated?: boolean;
  editBrief?: boolean;
}

/** A row changes the options and comes back, or starts the job. */
export type Choice<T> = () => Promise<T | 'start' | 'edit'>;

const WORDS = [
  ['question', '$(question) Add a question', 'What do you want to know?'],
  ['tried', '$(history) Add what was tried', 'What was already tried?'],
  ['wouldChange', '$(law) Add what would change your mind', 'What would change your mind?'],
] as const;

/** The last question before a job. Enter starts it; everything else here is optional. */
export async function pickOptions(
  context: Context,
  title: string,
  wanted: { role: Role; label?: string },
  initial: Options = {},
): Promise<Options> {
  const isSlice = wanted.role === 'implement';
  return collectOptions(title, 'Press Enter to start, or add to the brief', initial, (current) => {
    const routed = routeFor(context, { ...wanted, author: authorOf(context) });
    const backends = current.backends ?? (routed.kind === 'run' ? [routed.backend] : []);
    const [sole, second] = backends;
    return [
      {
        label: '$(play) Start',
        description: sole && `with ${backends.map(backendName).join(' and ')}`,
        value: async () => 'start',
      },
      ...WORDS.map(([key, label, prompt]) => ({
        label: `${label}…`,
        description: plain(oneLine(current[key] ?? '', 80)),
        value: async () => ({ [key]: await context.ask.text({ title: prompt }, current[key]) }),
      })),
      { label: '$(hubot) Choose the backend…', value: () => pickBackends(context, false) },
      ROLES[wanted.role].kind === 'review' && {
        label: '$(organization) Get several opinions…',
        value: () => pickBackends(context, true),
      },
      sole !== undefined &&
        !second && {
          label: '$(settings) Choose the model and effort…',
          description: [current.model, current.effort].filter(Boolean).join(', '),
          value: () => pickModel(context, sole),
        },
      ROLES[wanted.role].kind === 'write' && {
        label: '$(sync) Send failures back to the writer automatically…',
        description: roundsLabel(current.rounds ?? context.config.settings.rounds),
        value: pickRounds,
      },
      isSlice && {
        label: '$(beaker) Must a test notice the change?',
        description: current.tests ? TESTS[current.tests] : 'As the prompt says',
        value: pickTests,
      },
      isSlice && {
        label: '$(git-branch) Work in a separate workspace',
        description: current.isolated ? 'Yes: your files stay as they are until you land it' : 'No',
        value: async () => ({ isolated: !current.isolated }),
      },
      // An isolated slice's brief is written once its checkout exists.
      !current.isolated && { label: '$(edit) Read and edit the brief first', value: async () => 'edit' },
    ];
  });
}

/** Offers the rows again, with what has been chosen so far, until one of them starts the job. */
export async function collectOptions<T extends object>(
  title: string,
  hint: string,
  initial: T,
  rowsFor: (current: T) => (Row<Choice<T>> | false)[],
): Promise<T & { editBrief: boolean }> {
  for (let current = initial; ; ) {
    const choice = await pickOne(
      title,
      hint,
      rowsFor(current).flatMap((row) => row || []),
    );
    // Esc in a question that a row asks comes back here, with everything that was typed.
    const answer = await choice().catch((error: unknown) => {
      if (codeOf(error) === 'dismissed') return current;
      throw error;
    });
    if (typeof answer === 'string') return { ...current, editBrief: answer === 'edit' };
    current = { ...current, ...answer };
  }
}

export const roundsLabel = (rounds: number) => (rounds > 0 ? `Up to ${count(rounds, 'round')}` : 'Never');

const TESTS = { required: 'Yes, unless a reviewer agrees that it cannot be tested', optional: 'No' };

async function pickTests(): Promise<Options> {
  const rows = (['required', 'optional'] as const).map((value) => ({ label: TESTS[value], value }));
  return { tests: await pickOne('Must a test fail without this change?', 'For this run only', rows) };
}

export async function pickRounds(): Promise<{ rounds: number }> {
  const rows = [0, 1, 2, 3, 5].map((value) => ({ label: roundsLabel(value), value }));
  return {
    rounds: await pickOne('Send failed gates and findings back to the writer?', 'Each round costs tokens', rows),
  };
}

export function backendRows(context: Context): Row<string>[] {
  return installedBackends(context)
    .map((backend) => backendChoice(context, backend))
    .map(({ value, label, detail }) => ({ value, label, description: detail }));
}

async function pickBackends(context: Context, several: boolean): Promise<Options> {
  const rows = backendRows(context);
  const backends = several
    ? await pickSeveral('Who should review it?', 'They run side by side, and each costs tokens', rows)
    : [await pickOne('Who should do it?', 'For this run only', rows)];
  return { backends, model: undefined, effort: undefined };
}

async function pickModel(context: Context, backend: string): Promise<Options> {
  const usual = { label: 'The usual one', description: 'from config.toml, or the default', value: undefined };
  const typed = { label: 'Type a name…', value: '' };
  const offered = (await modelsOf(context, backend)).map((value) => ({ label: plain(value), value }));
  const picked = await pickOne<string | undefined>(`Which model of ${backendName(backend)}?`, 'For this run only', [
    usual,
    ...offered,
    typed,
  ]);
  const model = picked === '' ? await context.ask.text({ title: 'The model' }) : picked;
  const levels = ['low', 'medium', 'high', 'xhigh'].map((value) => ({ label: value, value }));
  const effort = await pickOne<string | undefined>('How much reasoning effort?', 'For this run only', [
    usual,
    ...levels,
  ]);
  return { backends: [backend], model: model || undefined, effort };
}
