import { existsSync } from 'node:fs';
import { paragraphs, pathCode, quoted } from '../brief/markdown';
import type { Cockpit } from '../cockpit/base/model';
import { stemOf } from '../cockpit/base/names';
import { isStarter, queueOf } from '../cockpit/base/queue';
import { requireSoundState } from '../cockpit/edit/state-json';
import { requireCockpit } from '../cockpit/find';
import { readCockpit } from '../cockpit/read/cockpit';
import { writtenPages } from '../cockpit/read/templates';
import { fillTemplate } from '../files/shipped';
import { writeAtomic } from '../files/write';
import { recentRecords } from '../history/recent';
import { CockpitError } from '../model/errors';
import type { Run } from '../model/run';
import { oneLine } from '../model/text';
import type { RunStore } from '../runs/store';
import { sessionOf } from '../session/session';
import { planOpening } from './plan-source';
import { prepareReview, type ReviewRequest } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

const DRAFT = 'Planned slices.md';
const SETTLED = 'plan-settled';

/** Plan slices: an agent reads the project and turns a goal into ordered prompts. It changes nothing. */
export async function preparePlanSlices(
  context: Context,
  goal: string,
  request: Omit<ReviewRequest, 'target' | 'role' | 'extend'> = {},
): Promise<PreparedJob> {
  if (!goal.trim()) throw new CockpitError('usage', 'There is no goal to plan for. Say what you want built.');
  if ((request.backends?.length ?? 0) > 1) throw new CockpitError('usage', 'One agent plans. Name one backend.');
  const cockpit = await readCockpit(requireCockpit(context.cwd));
  requireSoundState(cockpit);
  const { inTree } = sessionOf(context.root, cockpit);
  const job = await prepareReview(context, {
    ...request,
    role: 'plan-slices',
    target: { kind: 'question' },
    question: [goal, request.question].filter(Boolean).join('\n\n'),
    extend: (brief) => ({
      ...brief,
      objective: 'Come back with the slices that reach this goal, in the order in which to build them:',
      dismissals: [],
      where: [...brief.where, ...whereToLook(cockpit, (file) => pathCode(inTree(file)))],
    }),
  });
  // `prompt` is how a run says which of a repository's cockpits it belongs to.
  return {
    ...job,
    facts: {
      ...job.facts,
      question: goal,
      asked: `Plan slices: ${oneLine(goal, 120)}`,
      prompt: inTree(cockpit.state.file),
    },
  };
}

/** The file in which the user edits a run's plan. It is kept with the run, so it outlasts a reload or a refusal. */
export function planDraftOf(store: RunStore, run: Run): string {
  const { id, role, recommendation, reason, sections, question } = run;
  if (role !== 'plan-slices') throw new CockpitError('usage', `Run ${id} planned no slices. Name a run that did.`);
  if (recommendation !== 'read') throw new CockpitError('unreadable', `Run ${id} gave no plan. ${reason}`);
  const path = store.path(id, DRAFT);
  const goal = question ? `Goal: ${oneLine(question, 600)}\n\n` : '';
  if (!existsSync(path))
    writeAtomic(
      path,
      `${planOpening(run)}${fillTemplate('cockpit/plan-draft.md')}\n${goal}${sections?.answer.trim()}\n`,
    );
  return path;
}

/** The newest plan that the user has opened, and has neither queued nor put aside. */
export function waitingPlan(store: RunStore): { id: string; asked: string } | undefined {
  return recentRecords(store).find(
    ({ id }) => existsSync(store.path(id, DRAFT)) && !existsSync(store.path(id, SETTLED)),
  );
}

export function settlePlan(store: RunStore, id: string): void {
  writeAtomic(store.path(id, SETTLED), '');
}

function whereToLook(cockpit: Cockpit, path: (file: string) => string): string[] {
  const { now, roadmap, state } = cockpit;
  const queued = queueOf(cockpit).filter(({ prompt }) => !isStarter(prompt));
  return [
    `The project is described in ${[now.file, roadmap.file, ...writtenPages(cockpit)].map(path).join(', ')}. Its prompts are in ${path(state.sessionsDir)}; give no slice the name of one.`,
    ...(queued.length > 0
      ? [
          paragraphs(
            'These slices are queued already, and come before yours. Do not plan them again. You may depend on them:',
            quoted(queued.map(({ prompt }) => `${stemOf(prompt.file)}: ${prompt.title}`).join('\n')),
          ),
        ]
      : []),
    fillTemplate('brief/plan-slices.md').trim(),
  ];
}
