import { join } from 'node:path';
import { fillTemplate } from '../files/shipped';
import type { LineRange, ReviewedFile, Subject } from '../model/subject';
import { partName } from '../model/subject';
import { count, someOf } from '../model/text';
import { bullets, code, paragraphs, pathCode, quoted } from './markdown';
import type { BriefRequest } from './request';

const MOST_FILES_NAMED = 200;

/** Part 3 of a brief. It names things, and pastes no diff or file. */
export function whereToLook(request: BriefRequest, exchange: string): string {
  const { project, subject, guides, images, bounds, rules, unstated = [] } = request;
  const ruleTexts = rules.map(({ id, text }) => `Rule ${code(id)}:\n\n${quoted(text)}`);
  return paragraphs(
    `The project is ${code(project)}. Paths are relative to it, and so are those in your report.`,
    request.role === 'audit' && '### Files to audit',
    subject && subject.files.length > 0 && subjectPart(subject, exchange, request.parts),
    unstated.length > 0 &&
      `The writer also changed files that its task does not name. Check that the task needs each: ${someOf(unstated.map(pathCode), 40)}.`,
    images.length > 0 && `Screenshots:\n\n${bullets(images.map((name) => code(join(exchange, 'images', name))))}`,
    guides.length > 0 &&
      `Read the project's instructions, which have not been loaded for you: ${guides.map(pathCode).join(', ')}.`,
    bounds && writersBounds(bounds, exchange),
    ...request.where,
    rules.length > 0 && fillTemplate('brief/rules.md', { rules: paragraphs(...ruleTexts) }).trim(),
  );
}

export function writersBounds(
  { allow, hints = [], commands }: NonNullable<BriefRequest['bounds']>,
  exchange: string,
): string {
  return paragraphs(
    allow.length > 0 ? `You may change only these paths:\n\n${bullets(allow.map(pathCode))}` : unbounded(hints),
    commands.length > 0 && `Beside the gates, you may run: ${commands.map(code).join(', ')}.`,
    `Do the work in the project. ${code(exchange)} is for your report alone.`,
  );
}

function unbounded(hints: string[]): string {
  return paragraphs(
    "You may change any file in the project. Leave the cockpit's state, agent settings, CI files and hooks alone unless the task needs them: the user must accept such a change.",
    hints.length > 0 && `The task mentions these paths. They are hints, not bounds:\n\n${bullets(hints.map(pathCode))}`,
  );
}

function subjectPart({ target, label, range, files, leftOut }: Subject, exchange: string, parts?: number): string {
  const whole = target.kind === 'files';
  const unnamed = files.length - MOST_FILES_NAMED;
  const selection = whole && target.lines ? ` Look at lines ${span(target.lines)}; the rest is context.` : '';
  const start =
    parts === undefined ? ` Start with its diff, and read all of it: ${code(join(exchange, 'changes.diff'))}.` : '';
  return paragraphs(
    whole
      ? `The files are to be read whole.${selection}`
      : `Under review: ${code(label)}${range ? `, git range ${code(range)}` : ''}.${start}`,
    parts !== undefined && inParts(exchange, parts),
    `The user may go on editing, so read and cite the frozen copies under ${code(join(exchange, 'files'))}:`,
    bullets([
      ...files.slice(0, MOST_FILES_NAMED).map(describe),
      ...(unnamed > 0 ? [`and ${count(unnamed, 'more file')}`] : []),
    ]),
    leftOut.length > 0 &&
      `Left out of this review: ${someOf(
        leftOut.map(({ path }) => pathCode(path)),
        20,
      )}.`,
  );
}

function inParts(exchange: string, parts: number): string {
  const names = Array.from({ length: Math.min(parts, MOST_FILES_NAMED) }, (_, at) =>
    code(join(exchange, partName(at + 1))),
  );
  return paragraphs(
    fillTemplate('brief/parts.md', { parts: count(parts, 'part') }).trim(),
    bullets([...names, ...(parts > names.length ? [`and so on, up to ${code(partName(parts))}`] : [])]),
  );
}

function describe({ path, status, oldPath, hunks }: ReviewedFile): string {
  if (status === 'whole') return pathCode(path);
  const lines = status !== 'deleted' && hunks.length > 0 ? `, lines ${someOf(hunks.map(span), 12)}` : '';
  return `${pathCode(path)} (${oldPath ? `renamed from ${pathCode(oldPath)}` : status}${lines})`;
}

function span({ start, end }: LineRange): string {
  return start === end ? `${start}` : `${start}-${end}`;
}
