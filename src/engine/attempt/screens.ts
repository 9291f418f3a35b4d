// The pages that a writer names: we ask for them, photograph them, and show the pictures to its reviewer.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bullets, code } from '../../brief/markdown';
import { CHECK, failed, passed } from '../../evidence/checks';
import { readText } from '../../files/read';
import { fillTemplate } from '../../files/shipped';
import { save } from '../../git/run-folder';
import { treeWith } from '../../git/tree-files';
import { messageOf } from '../../model/errors';
import { someOf } from '../../model/text';
import { frozenFolder } from '../../runs/frozen-folder';
import { parseReport } from '../../verdict/report/parse';
import { abortFacts } from '../agent/execution';
import type { Attempt } from '../plan/attempt';
import { withBriefs } from '../plan/attempt';
import { requireSeenPreview } from '../screens/app';
import { findBrowser } from '../screens/browser';
import type { Pictures } from '../screens/pictures';
import { takePictures } from '../screens/pictures';
import type { Result, StepScope } from '../steps/scope';
import { inScratch } from '../steps/work-in-scratch';

const MOST_PAGES = 8;
/** A path of the app, and never another site's address. */
const PAGE = /^[*`"']*(\/(?![/\\])[^\s`"'\\*]*)/;

export function askingForScreens(attempt: Attempt): Attempt {
  const { task, gates } = attempt;
  if (!gates.preview) return attempt;
  const where = [...task.brief.where, fillTemplate('brief/screens.md').trim()];
  return { ...attempt, task: { ...task, brief: { ...task.brief, where } } };
}

/** Whatever keeps us from taking a picture is a note, and blocks nothing. */
export async function screensStep(scope: StepScope, { gates, experiments }: Attempt): Promise<Result> {
  const { store, known, env } = scope;
  const { id } = scope.run;
  const [pages, written, { preview }] = [pagesNamed(scope), known.work?.written, gates];
  if (preview) store.update(id, { hasApp: true });
  if (pages.length === 0 || !written) return {};
  const keep = (pictures: Pictures) => store.update(id, { pictures: { ...pictures, pages } });
  const without = (why?: string): Result => {
    keep({ screens: [], notes: why ? [`No picture was taken. ${why.replace(/\.$/, '')}`] : [] });
    return {};
  };
  if (known.checks.some(({ name, result }) => name === CHECK.gate && result !== 'passed')) return without();
  if (!preview) return without('The project profile does not say how the app starts. Add a preview command to it');
  const program = findBrowser(env);
  if (!program) return without('No Chrome, Chromium or Edge was found');

  scope.log.step(id, `Taking pictures of ${someOf(pages)}`);
  const { command } = preview;
  const pictures = await inScratch(scope, { gates, network: experiments?.network }, written, async (scratch, files) => {
    await scratch.install(scratch.tree);
    requireSeenPreview(scratch.workspace, preview);
    const before = await treeWith(scratch.checkout, scratch.tree, files);
    return takePictures(scope, id, program, { scratch, before, command, pages });
  }).catch(messageOf);
  if (scope.signal.aborted) return { conclusion: abortFacts(scope), halted: true };
  if (typeof pictures === 'string') return without(pictures);
  keep(pictures);
  const errors = pictures.screens.flatMap(({ page, errors }) => errors.map((error) => `on ${page}: ${error}`));
  if (errors.length > 0) return { checks: [failed(CHECK.screens, `the app has new errors ${someOf(errors, 10)}`)] };
  const shown = pictures.screens.map(({ page }) => page);
  return shown.length > 0 ? { checks: [passed(CHECK.screens, `${someOf(shown)} opened with no new error`)] } : {};
}

/** A round cannot take a page off the list. A later turn can, by giving a list of its own. */
function pagesNamed({ store, run }: StepScope): string[] {
  const report = readText(store.path(run.id, 'report.md'))?.text ?? '';
  const named = parseReport(report).screens.flatMap((entry) => PAGE.exec(entry)?.[1]?.replace(/[:,;.]$/, '') ?? []);
  const listedIn = (id?: string) => (id ? store.tryRead(id)?.pictures?.pages : undefined);
  const earlier = listedIn(run.id) ?? (/^\W*screens\b/im.test(report) ? [] : listedIn(run.continues));
  return [...new Set([...(earlier ?? []), ...named])].slice(0, MOST_PAGES);
}

/** Puts the pictures with what the reviewer is given, and names them in its brief. */
export function withPictures(scope: StepScope, attempt: Attempt): Attempt {
  const { id } = scope.run;
  const screens = scope.store.read(id).pictures?.screens ?? [];
  const shots = screens.flatMap(({ page, image, before }, at) => [
    ...(before
      ? [{ file: before, name: `screen-${at + 1}-before.png`, shows: `${code(page)} before the change` }]
      : []),
    { file: image, name: `screen-${at + 1}-after.png`, shows: `${code(page)} with the change` },
  ]);
  if (shots.length === 0) return attempt;
  for (const { file, name } of shots) save(join(frozenFolder(scope, id), 'images', name), readFileSync(file));
  const pictures = bullets(shots.map(({ name, shows }) => `${code(name)}: ${shows}`));
  return withBriefs(attempt, (brief) => ({
    ...brief,
    images: [...brief.images, ...shots.map(({ name }) => name)],
    where: [...brief.where, fillTemplate('brief/pictures.md', { pictures }).trim()],
  }));
}
