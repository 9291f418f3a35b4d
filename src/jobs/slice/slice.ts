import { existsSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { bullets, code, paragraphs, pathCode, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { withoutRequirements } from '../../brief/unlisted';
import type { Prompt } from '../../cockpit/base/model';
import {
  type PromptBody,
  parentChain,
  parsePromptBody,
  readPromptText,
  type SectionKind,
} from '../../cockpit/read/prompt-body';
import { requirementsOf } from '../../cockpit/read/requirements';
import { writtenPages } from '../../cockpit/read/templates';
import { inRealFolder, pathInside } from '../../files/paths';
import type { Requirement } from '../../model/asked-item';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { Session } from '../../session/session';
import type { Context } from '../setup/context';
import { promptFindings, promptNamed, runnablePrompt } from './pick-prompt';
import { commandsIn, pathsIn, statedPaths } from './suggestions';
import { documentsBeside, noPrompt, taskFileNamed, titleOfFile } from './task-file';

/** One piece of work for a writer: a prompt, a typed task or findings to fix. */
export interface Slice {
  title: string;
  /** The goal, in the user's or the prompt's words. */
  task: string;
  /** The prompt's path in the working tree. */
  prompt?: string;
  /** The file that it was read from, as it is now. */
  source?: BriefRequest['prompt'];
  /** Paragraphs for parts 3, 4 and 5 of the brief. */
  where: string[];
  tried: string[];
  verify: string[];
  /** The paths that the prompt states, which bind, and those that it only mentions, which are hints. */
  allow?: string[];
  paths: string[];
  /** What the prompt suggests. None has been approved. */
  gates: string[];
}

/** `words` are a prompt's path or name, or the task itself. Without them it is the cockpit's next prompt. */
export async function findSlice(context: Context, session: Session, words?: string): Promise<Slice> {
  const { cockpit } = session;
  const named = cockpit && words ? promptNamed(cockpit, context.cwd, words) : undefined;
  if (cockpit && (named || !words))
    return withConstraints(promptSlice(session, runnablePrompt(cockpit, named)), session);
  const file = words && taskFileNamed(context.cwd, session.folder, words);
  if (file) return fileSlice(context, session, file);
  // A mistyped name must not be paid for as a task.
  if (cockpit && words && /^[\w.]*[-/\d][\w./-]*$/.test(words)) throw noPrompt(words);
  const task =
    words ??
    (await context.ask.text({
      title: 'What should be built?',
      topic: 'task',
    }));
  if (!task.trim())
    throw new CockpitError('usage', 'The task is empty. Say what should be built, or create a cockpit with a prompt.');
  return withConstraints(typedSlice(task), session);
}

/** Several prompts of the session's cockpit, for which the check is run once. */
export function slicesOfPrompts(session: Session, prompts: Prompt[]): Slice[] {
  const { cockpit } = session;
  const findings = cockpit && promptFindings(cockpit);
  return prompts.map((prompt) =>
    withConstraints(promptSlice(session, cockpit ? runnablePrompt(cockpit, prompt, findings) : prompt), session),
  );
}

export function typedSlice(task: string): Slice {
  return { title: oneLine(task, 160), task, where: [], tried: [], verify: [], paths: [], gates: [] };
}

export function withConstraints(slice: Slice, { cockpit }: Session): Slice {
  const constraints = cockpit?.now.constraints.map(({ text }) => text) ?? [];
  return constraints.length > 0
    ? { ...slice, tried: [...slice.tried, paragraphs('Constraints in force:', quoted(bullets(constraints)))] }
    : slice;
}

function promptSlice(session: Session, prompt: Prompt): Slice {
  const { cockpit, inTree } = session;
  if (!cockpit) throw new Error('A prompt needs its cockpit');
  const read = ({ file }: Prompt) => parsePromptBody(readPromptText(cockpit.root, file));
  const slice = sliceOf(readPromptText(cockpit.root, prompt.file), session, inTree(prompt.file));
  const parents = parentChain(cockpit, prompt).map((parent) => {
    const body = read(parent);
    const inherited = sectionsOf(body, ['goal', 'doNots']);
    return paragraphs(
      `This slice is part of ${pathCode(inTree(parent.file))}, whose decisions are locked.`,
      ...inherited,
    );
  });
  const source = { path: inTree(prompt.file), text: readPromptText(cockpit.root, prompt.file) };
  return { ...slice, source, prompt: inTree(prompt.file), tried: [...slice.tried, ...parents] };
}

/** A Markdown file that is not one of a cockpit's prompts is read the same way. */
function fileSlice({ root }: Context, session: Session, path: string): Slice {
  const text = readPromptText('', path);
  const body = parsePromptBody(text);
  const title = titleOfFile(path, text, body.title);
  const shown = (file: string) => pathCode(pathInside(root, inRealFolder(file)) ?? file);
  const beside = documentsBeside(path).map(shown);
  const task = paragraphs(
    title,
    `The task is set out in ${shown(path)}.${beside.length > 0 ? ` Read ${beside.join(', ')} with it.` : ''}`,
    body.sections.goal?.text ?? body.intro,
  );
  const source = { path: pathInside(root, inRealFolder(path)) ?? path, text };
  return withConstraints({ ...sliceOf(text, session, path), title, task, source }, session);
}

export function architecturePointer({ cockpit, inTree }: Session): string[] {
  const pages = cockpit ? writtenPages(cockpit).map((file) => pathCode(inTree(file))) : [];
  return pages.length > 0 ? [`The project is described in ${pages.join(' and ')}.`] : [];
}

export function promptAsItIs(root: string, path: string): BriefRequest['prompt'] {
  const full = resolve(root, path);
  return existsSync(full) ? { path, text: readPromptText('', full) } : undefined;
}

/** The prompt's own end-of-session steps are left out: they are ours to do, not the worker's. */
function sliceOf(text: string, { folder, inTree }: Session, file: string): Slice {
  const body = parsePromptBody(text);
  const { goal, scope, build, verify, expectedOutput } = body.sections;
  const title = body.title || parse(file).name;
  const others = body.other.map(({ heading, text }) => paragraphs(`From the prompt, ${code(heading)}:`, quoted(text)));
  const requirements = requirementsOf(text);
  const told = (...kinds: SectionKind[]) => sectionsOf(body, kinds, requirements);
  const bounded = [scope, build, expectedOutput].flatMap((section) => section?.text ?? []);
  return {
    title,
    task: paragraphs(title, goal?.text ?? body.intro),
    where: [
      inTree('.') === '.' ? '' : `The prompt's paths, and the gates, start from ${pathCode(inTree('.'))}.`,
      goal && body.intro.replace(/^>.*$/gm, '').trim()
        ? paragraphs("From the prompt's opening:", quoted(body.intro))
        : '',
      ...told('context', 'referenceFiles', 'scope', 'build'),
      ...others,
    ].filter(Boolean),
    tried: told('doNots'),
    verify: told('verify', 'expectedOutput'),
    paths: pathsIn(bounded.join('\n\n'), folder).map(inTree),
    allow: statedPaths(text).map(inTree),
    gates: commandsIn(verify?.text ?? ''),
  };
}

function sectionsOf({ sections }: PromptBody, kinds: SectionKind[], listed?: Requirement[]): string[] {
  return kinds.flatMap((kind) => {
    const { heading = '', text = '' } = sections[kind] ?? {};
    const rest = withoutRequirements(text, listed).trim();
    return rest ? paragraphs(`From the prompt, ${code(heading)}:`, quoted(rest)) : [];
  });
}
