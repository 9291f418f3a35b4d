import { posix } from 'node:path';
import { pathCode } from '../brief/markdown';
import type { Cockpit } from '../cockpit/base/model';
import type { Description } from '../cockpit/edit/description';
import { descriptionEdit } from '../cockpit/edit/description';
import { requireCockpit } from '../cockpit/find';
import { readCockpit } from '../cockpit/read/cockpit';
import { writtenPages } from '../cockpit/read/templates';
import { fillTemplate } from '../files/shipped';
import { projectFiles } from '../git/project-files';
import { readRun } from '../history/read-run';
import { recentRecords } from '../history/recent';
import { CockpitError } from '../model/errors';
import { someOf } from '../model/text';
import { openSession, sessionOf } from '../session/session';
import { prepareReview } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

/** Whether architecture.md or carte.md still says nothing of the project. */
export function lacksDescription(cockpit: Cockpit): boolean {
  return writtenPages(cockpit).length < 2;
}

/** Describe the project: an agent reads the code and drafts architecture.md and carte.md. It changes nothing. */
export async function prepareDescription(context: Context, backends?: string[]): Promise<PreparedJob> {
  if ((backends?.length ?? 0) > 1) throw new CockpitError('usage', 'One agent drafts the pages. Name one backend.');
  const { inTree } = await openSession(context);
  const folder = inTree('.') === '.' ? "the project's root" : pathCode(inTree('.'));
  const job = await prepareReview(context, {
    role: 'describe',
    backends,
    target: { kind: 'question' },
    question: `What is the project in ${folder}, how is it built, and where does each kind of change go?`,
    extend: (brief) => ({
      ...brief,
      objective: 'Come back with two pages that answer this:',
      dismissals: [],
      memory: undefined,
      where: [...brief.where, fillTemplate('brief/describe.md', { folder }).trim()],
    }),
  });
  return { ...job, facts: { ...job.facts, asked: 'Describe the project', prompt: inTree('.') } };
}

/** The last draft for this cockpit, if there is one. It has been paid for, so it is offered before another is made. */
export async function lastDescription(context: Context): Promise<string | undefined> {
  const { inTree } = await openSession(context);
  return recentRecords(context.store).find(
    ({ role, prompt, verdict }) => role === 'describe' && prompt === inTree('.') && verdict?.decision === 'DONE',
  )?.id;
}

/** What a finished run drafted, as an edit to preview. */
export async function draftedDescription(context: Context, id: string): Promise<Description> {
  const { role, recommendation, reason, sections } = await readRun(context, id);
  if (role !== 'describe') throw new CockpitError('usage', `Run ${id} drafted no pages. Name a run that did.`);
  if (recommendation !== 'read') throw new CockpitError('unreadable', `Run ${id} gave no draft. ${reason}`);
  const cockpit = await readCockpit(requireCockpit(context.cwd));
  const prefix = sessionOf(context.root, cockpit).inTree('.');
  const files = (await projectFiles(context, prefix === '.' ? '' : prefix)).map((file) => posix.relative(prefix, file));
  return descriptionEdit(cockpit, sections?.answer ?? '', files);
}

export function missingText({ missing }: Description): string {
  return missing.length > 0
    ? `These paths do not exist, and are marked "not found": ${someOf(missing, 10)}.`
    : 'Every path that it names exists.';
}
