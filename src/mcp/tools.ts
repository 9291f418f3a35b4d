// What an agent may do without its user: nothing here starts a writer or approves a command.

import { resolve } from 'node:path';
import * as v from 'valibot';
import { paragraphs } from '../brief/markdown';
import { queueOf } from '../cockpit/base/queue';
import { requireCockpit } from '../cockpit/find';
import { openingText, openSession } from '../cockpit/open';
import { readCockpit } from '../cockpit/read/cockpit';
import { inRealFolder, pathInside } from '../files/paths';
import { homeFolder } from '../files/state-folder';
import { queuesOf } from '../history/queues';
import { readRun } from '../history/read-run';
import { ruleOnFinding } from '../jobs/judge';
import { prepareProve } from '../jobs/prove';
import { prepareReview } from '../jobs/review';
import type { Context } from '../jobs/setup/context';
import { openContext, openVisit } from '../jobs/setup/context';
import { startJob } from '../jobs/setup/start';
import { CockpitError } from '../model/errors';
import type { Target } from '../model/subject';
import { oneLine } from '../model/text';
import { findSandbox } from '../sandbox/find';
import { orient } from '../session/orient';
import { parseLocation } from '../verdict/citations/location';
import type { Answer, ToolCall } from './answers';
import { answerOf, USUAL_WAIT_SECONDS, waitFor } from './answers';

interface Tool {
  description: string;
  input: v.GenericSchema<Record<string, unknown>>;
  readOnly?: boolean;
  run(call: ToolCall, args: unknown): Promise<Answer>;
}

function tool<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  run: (call: ToolCall, args: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>) => Promise<Answer>,
): Tool {
  const input = v.strictObject(entries, ({ expected }) =>
    expected === 'never' ? 'is no argument of this tool' : 'is required',
  );
  return { description, input: input as Tool['input'], run: (call, args) => run(call, v.parse(input, args)) };
}

const words = (about: string) => v.pipe(v.string(), v.nonEmpty(), v.description(about));
const optional = (about: string) => v.optional(words(about));

const RUN = words('The run\'s id, or "last"');
const WAIT = {
  wait_seconds: v.optional(
    v.pipe(
      v.number(),
      v.minValue(0),
      v.maxValue(3600),
      v.description(`How long to wait for the result. ${USUAL_WAIT_SECONDS} by default`),
    ),
  ),
};
const CHANGE = {
  paths: v.optional(
    v.pipe(
      v.array(words('A file or folder')),
      v.description('Only these. A review reads them whole if they have no changes'),
    ),
  ),
  staged: v.optional(v.pipe(v.boolean(), v.description('The staged changes'))),
  commit: optional('One commit'),
  base: optional('This branch, against that one'),
};

export const TOOLS: Record<string, Tool> = {
  second_opinion: tool(
    "Have another vendor's agent review a change (by default the uncommitted one) or answer a question. It only reads. A run costs the user money and minutes, so ask where something is really in doubt.",
    {
      question: optional('What you want to know'),
      tried: optional('What you have tried'),
      would_change: optional('What would change your mind'),
      backend: optional('Only if the user named one, such as "claude" or "codex"'),
      ...CHANGE,
      ...WAIT,
    },
    async (call, { question, tried, would_change: wouldChange, backend, wait_seconds, ...change }) => {
      const context = await openContext(call.origin);
      const target = targetOf(context, change);
      const whole: Target | undefined = target.paths
        ? { kind: 'files', paths: target.paths }
        : question
          ? { kind: 'question' }
          : undefined;
      const orElse = target.kind === 'uncommitted' ? whole : undefined;
      const job = await prepareReview(context, {
        target,
        orElse,
        question,
        tried,
        wouldChange,
        backends: backend ? [backend] : [],
      });
      return waitFor(call, context, await startJob(context, job), wait_seconds);
    },
  ),
  wait_for_run: {
    ...tool(
      'Wait for a run that is still going, or read the result of one that has ended.',
      { run: RUN, ...WAIT },
      async (call, args) => {
        const visit = await openVisit(call.origin);
        return waitFor(call, visit, visit.store.resolve(args.run), args.wait_seconds);
      },
    ),
    readOnly: true,
  },
  rule_on_finding: tool(
    'Record whether a finding of a review is right, once you have read the code. A "disagree" counts only with a quote that is in the reviewed code.',
    {
      run: RUN,
      finding: v.pipe(v.union([v.string(), v.number()]), v.description("The finding's number")),
      ruling: v.picklist(['agree', 'disagree', 'unsure']),
      reason: words('Why, in a sentence or two'),
      at: optional('The code that shows it, as FILE:LINE'),
      quote: optional('That line, as it is written'),
    },
    async ({ origin }, { run, finding, at, ...said }) => {
      const visit = await openVisit(origin);
      const id = visit.store.resolve(run);
      const place = at === undefined ? {} : parseLocation(at);
      if (!place) throw new CockpitError('usage', `"at" must be FILE:LINE, not "${at}".`);
      await ruleOnFinding(visit, id, visit.caller ?? 'An agent', { findingId: String(finding), ...said, ...place });
      return answerOf(await readRun(visit, id));
    },
  ),
  open_session: {
    ...tool(
      'Where this project stands, its next prompt, its open findings and its critical rules. Start a session with it.',
      {},
      async ({ origin: { cwd, env } }) => {
        const location = requireCockpit(cwd);
        const [found, orientation] = await Promise.all([openSession(location, homeFolder(env)), orient(location, env)]);
        const data = { ...found, orientation };
        return { text: openingText(data), data };
      },
    ),
    readOnly: true,
  },
  try_tests: tool(
    'Find out whether the tests notice a change (by default the uncommitted one), and which changed lines they miss. It calls no model, and runs only the test commands that the user has approved, in a sandbox.',
    { ...CHANGE, ...WAIT },
    async (call, { wait_seconds, ...change }) => {
      const context = await openContext(call.origin);
      const sandbox = findSandbox(context.env);
      // The tests are code that the caller may have written, and this process is outside its sandbox.
      if (sandbox.kind === 'none')
        throw new CockpitError(
          'refused',
          `The tests would run unconfined, since ${sandbox.why}. The user can try them from their terminal or editor.`,
        );
      const job = await prepareProve(context, { target: targetOf(context, change) });
      return waitFor(call, context, await startJob(context, job), wait_seconds);
    },
  ),
  show_queue: {
    ...tool(
      'The queued prompts in order, and how the latest run of the queue stands: what shipped, and what waits for the user. Only the user runs or lands a queue.',
      {},
      async ({ origin }) => {
        const visit = await openVisit(origin);
        const queue = queueOf(await readCockpit(requireCockpit(origin.cwd))).map(
          ({ prompt: { file, title, status }, needs }) => ({
            prompt: file,
            title,
            status,
            dependsOn: needs.map((need) => need.file),
          }),
        );
        const [latest] = queuesOf(visit.store);
        const night = latest && answerOf(await readRun(visit, latest.id));
        const lines = queue.map(({ title, prompt }, at) => `${at + 1}. ${oneLine(title)} (${prompt})`);
        return {
          text: paragraphs(lines.join('\n') || 'Nothing is queued.', night?.text),
          data: { queue, run: night?.data },
        };
      },
    ),
    readOnly: true,
  },
};

function targetOf(
  { root, cwd }: Context,
  change: { paths?: string[]; staged?: boolean; commit?: string; base?: string },
) {
  const { staged, commit, base } = change;
  if ([staged, commit, base].filter(Boolean).length > 1)
    throw new CockpitError('usage', 'Give only one of staged, commit and base.');
  const named = change.paths?.map((path) => {
    const inside = pathInside(root, inRealFolder(resolve(cwd, path)));
    if (inside === undefined) throw new CockpitError('usage', `${path} is outside ${root}. Name a path inside it.`);
    return inside || '.';
  });
  const paths = named?.length ? named : undefined;
  if (commit) return { kind: 'commit', rev: commit, paths } as const;
  return base
    ? ({ kind: 'branch', base, paths } as const)
    : ({ kind: staged ? 'staged' : 'uncommitted', paths } as const);
}
