import { CockpitError } from '../../model/errors';
import { fenceOf, splitLines } from '../../model/lines';
import { oneLine } from '../../model/text';
import { localDay } from '../base/dates';
import type { Cockpit } from '../base/model';
import { ALPHANUMERIC, isFiller, phaseKey, stemOf } from '../base/names';
import { promptFinder, queueOf } from '../base/queue';
import { outlineOf } from '../read/markdown';
import { parsePromptBody } from '../read/prompt-body';
import type { Edit } from './edit';
import { yamlText } from './fields';
import { promptFileFor, queuedPrompt } from './new';
import { PendingEdit } from './pending';
import { settleQueue } from './queue';
import { requireSoundState } from './state-json';

export interface PlannedSlice {
  title: string;
  slug: string;
  /** Undefined when the plan does not say, so that the slice needs the one before it. */
  dependsOn?: string[] | undefined;
  tests: string;
  /** The whole plan's, from a `Goal:` line above the first slice. */
  goal?: string | undefined;
  /** The prompt's Markdown, from its title on. */
  body: string;
  line: number;
}

const SETTING = /^\s*(?:[-*+]\s+)?[*`]*(slug|depends[_ -]on|tests)[*`]*\s*:[*\s]*(.*)$/i;

/** The slices of a plan: each starts at a first-level heading, with its settings listed right below. */
export function parsePlan(text: string): PlannedSlice[] {
  const lines = unfenced(splitLines(text));
  const starts = sliceStarts(lines);
  const goal = /^\W*goal\W*?[:.][*\s]*((?:.+\n?)+)/im.exec(lines.slice(0, starts[0]).join('\n'))?.[1];
  return starts.map((start, nth) => {
    const own = lines.slice(start, starts[nth + 1]);
    const end = own.findIndex((line, at) => at > 0 && line.trim() !== '' && !SETTING.test(line));
    const settings = new Map(
      own.slice(1, end < 0 ? undefined : end).map((line) => {
        const [, key = '', value = ''] = SETTING.exec(line) ?? [];
        return [key.toLowerCase().replace(/[ -]/, '_'), value.replace(/[`"'[\]]/g, '').trim()];
      }),
    );
    const title = (own[0] ?? '').slice(2).trim();
    const names = settings.get('depends_on')?.split(',');
    return {
      title,
      slug: slugFrom(settings.get('slug') || title),
      dependsOn: names?.map((name) => name.trim()).filter((name) => !isFiller(name) && !/^nothing$/i.test(name)),
      tests: settings.get('tests')?.toLowerCase() || 'required',
      body: `${[`# ${title}`, '', ...(end < 0 ? [] : own.slice(end))].join('\n').trimEnd()}\n`,
      goal: goal && oneLine(goal, 600),
      line: start + 1,
    };
  });
}

/** Rules between slices open no front matter, and a row of equal signs in a slice starts no other. */
export function sliceStarts(lines: string[]): number[] {
  const { headings } = outlineOf(lines.join('\n'), false);
  return headings.flatMap(({ level, text, at }) => (level === 1 && text && lines[at]?.startsWith('#') ? at : []));
}

/** Queues a plan's slices behind what is queued already. Every fault is named at once, with its line in `name`. */
export async function planEdit(
  cockpit: Cockpit,
  slices: PlannedSlice[],
  name: string,
  day = localDay(),
): Promise<Edit> {
  requireSoundState(cockpit);
  const names = namesIn(cockpit, slices);
  const faults = slices.flatMap((slice, at) =>
    faultsOf(slice, at, names).map((fault) => `${name}:${slice.line}: "${slice.title}" ${fault}`),
  );
  if (slices.length === 0) faults.push(`${name}:1: There is no slice. Start each with a "# Title" line.`);
  if (faults.length > 0) throw new CockpitError('usage', `Nothing was queued.\n${faults.join('\n')}`);

  const pending = new PendingEdit(cockpit);
  const fileOf = (slug: string) => promptFileFor(cockpit, slug);
  for (const { slug, body, tests, dependsOn, goal } of slices) {
    const needs = dependsOn?.map((need) => {
      const planned = slices[names.placeOf(need)];
      const file = planned ? fileOf(planned.slug) : names.existing(need)?.file;
      return yamlText(file ? stemOf(file) : need);
    });
    const matter = [
      ...(needs ? [`depends_on: [${needs.join(', ')}]`] : []),
      `tests: ${tests}`,
      ...(goal ? [`plan_goal: ${yamlText(goal)}`] : []),
    ];
    const text = queuedPrompt(`---\nstatus: queued\n${matter.join('\n')}\n---\n\n${body}`, day, 'pending');
    pending.create(fileOf(slug), text);
  }
  const queued = queueOf(cockpit).map(({ prompt }) => prompt.file);
  const planned = slices.map(({ slug }) => fileOf(slug));
  await settleQueue(pending, [...queued, ...planned], planned);
  return pending.edit('Queue the planned slices');
}

/** What a slug or a `depends_on` may mean. It is looked up for every slice. */
function namesIn(cockpit: Cockpit, slices: PlannedSlice[]) {
  const firstWith = (keys: (slice: PlannedSlice) => string[]) =>
    new Map(slices.flatMap((slice, at) => keys(slice).map((key) => [phaseKey(key), at] as const)).reverse());
  const named = firstWith(({ slug, title }) => [slug, slugFrom(title)]);
  return {
    placeOf: (name: string) => named.get(phaseKey(slugFrom(name))) ?? -1,
    slugs: firstWith(({ slug }) => [slug]),
    phases: new Set(cockpit.state.shipped.map(({ text }) => phaseKey(text))),
    stems: new Set(cockpit.prompts.map(({ file }) => phaseKey(stemOf(file)))),
    existing: promptFinder(cockpit, cockpit.prompts),
  };
}

function faultsOf(slice: PlannedSlice, at: number, names: ReturnType<typeof namesIn>): string[] {
  const { slug, tests, body, dependsOn = [] } = slice;
  const isPhase = (name: string) => names.phases.has(phaseKey(name));
  const taken = isPhase(slug) || names.stems.has(phaseKey(slug));
  const { sections } = parsePromptBody(body);
  const wanted = { 'Must have': sections.scope, Verify: sections.verify, 'Do not': sections.doNots };
  const needs = dependsOn.map((need) => {
    const place = names.placeOf(need);
    if (place >= at) return `depends on "${need}", which does not come before it. Reorder them, or change depends_on.`;
    const known = place >= 0 || isPhase(need) || names.existing(need);
    return !known && `depends on "${need}", which is neither a slice of this plan nor a prompt. Correct depends_on.`;
  });
  return [
    !slug && 'has no name for its file. Give it a slug of letters and digits.',
    slug && taken && `is named ${slug}, like a prompt or a shipped phase. Give it another slug, or delete it.`,
    slug && names.slugs.get(phaseKey(slug)) !== at && `repeats the slug ${slug}. Give it another.`,
    !['required', 'optional'].includes(tests) && `says "tests: ${tests}". Write required or optional.`,
    ...Object.entries(wanted).map(
      ([heading, section]) => !section?.text.trim() && `has nothing under "## ${heading}". Add it.`,
    ),
    ...needs,
  ].flatMap((fault) => fault || []);
}

/** Only letters and digits come through, so a slug is never a path, a flag or a command. */
function slugFrom(text: string): string {
  const words = text.toLowerCase().match(new RegExp(`[${ALPHANUMERIC}]+(?:\\.\\d+)*`, 'gu')) ?? [];
  return [...words.join('-')].slice(0, 50).join('').replace(/[-.]$/, '');
}

/** Agents often put the whole answer in a code block. Its lines keep their numbers. */
export function unfenced(lines: string[]): string[] {
  // A block below a heading, or in the user's answer, is a part of the plan.
  const first = lines.findIndex((line) => /^(?:#|Answer:)/.test(line) || fenceOf(line));
  const fence = fenceOf(lines[first]);
  if (!fence || !['', 'markdown', 'md'].includes(fence.language)) return lines;
  const last = lines.findLastIndex((line) => line.trim() === fence.marker);
  return last > first ? lines.map((line, at) => (at === first || at >= last ? '' : line)) : lines;
}
