import { count } from '../../model/text';
import { findDay } from '../base/dates';
import type { Cockpit } from '../base/model';
import { phaseKey } from '../base/names';
import type { History } from '../git/history';
import { isPlaceholder, placeholderLines } from '../read/placeholders';
import { hasProblem, leadingTo, type Repair, type Report, type Rule, report } from './finding';

/** Prose that has fallen behind the state. It warns and never fails. */
export const DRIFT_RULES: Rule[] = [
  { id: 'DRIFT-001', severity: 'warn', needs: 'state', find: shippedInNext },
  { id: 'DRIFT-002', severity: 'warn', needs: 'state', find: missingInNext },
  { id: 'DRIFT-003', severity: 'warn', needs: 'state', find: updatedBehind },
  { id: 'DRIFT-004', severity: 'warn', needs: 'state', find: deadParents },
  { id: 'DRIFT-005', severity: 'warn', needs: 'git', find: focusUnchanged },
  { id: 'DRIFT-006', severity: 'warn', find: proseMissing },
  { id: 'DRIFT-007', severity: 'warn', needs: 'state', find: unfilled },
];

function shippedInNext({ roadmap, prompts, state }: Cockpit): Report[] {
  const closed = new Set(
    prompts.filter(({ status }) => status === 'shipped' || status === 'archived').map(({ file }) => file),
  );
  let phases: Set<string> | undefined;
  const isShippedPhase = (text: string) => {
    phases ??= new Set(state.shipped.map((phase) => phase.text));
    return phases.has(text) || phases.has(phaseKey(text).replaceAll(' ', '-'));
  };
  return roadmap.next
    .filter((row) => !row.done && (row.prompt ? closed.has(row.prompt.target ?? '') : isShippedPhase(row.text)))
    .map((row) => {
      const repair: Repair = {
        title: 'Remove this row',
        file: row.file,
        kind: 'drop-row',
        line: row.line,
        text: row.text,
      };
      return report(row, `"${row.text}" is listed as next, but it is already finished.`, 'Remove the row.', repair);
    });
}

function missingInNext({ roadmap, state }: Cockpit): Report[] {
  return roadmap.next.flatMap(({ prompt, done }) => {
    // A missing next prompt is already a failure.
    if (!prompt || prompt.target || done || prompt.text === state.nextPrompt?.text) return [];
    return report(prompt, `The prompt ${prompt.text} does not exist.`, 'Correct the path, or draft the prompt.');
  });
}

function updatedBehind({ now, roadmap, state }: Cockpit): Report[] {
  const day = findDay(state.updatedAt?.text ?? '');
  return [now.updated, roadmap.updated].flatMap((updated) => {
    if (!day || !updated || updated.text >= day) return [];
    if (!updated.text)
      return report(updated, 'The date on the Updated line is missing or ambiguous.', 'Write it as YYYY-MM-DD.');
    const repair: Repair = { title: `Mark as reviewed on ${day}`, file: updated.file, kind: 'updated', day };
    const message = `Last updated on ${updated.text}, but state.json was updated on ${day}.`;
    return report(updated, message, 'Update the text, then change the date.', repair);
  });
}

function deadParents({ prompts }: Cockpit): Report[] {
  return prompts
    .map(({ parent }) => parent)
    .filter((parent) => parent !== undefined)
    .filter(({ target }) => !target)
    .map((parent) =>
      report(
        parent,
        `parent_prompt names ${parent.text}, which does not exist.`,
        'Correct the path, or remove the key.',
      ),
    );
}

function focusUnchanged({ now, state }: Cockpit, { earlier }: History): Report[] {
  if (!now.focus || now.focus.text !== earlier?.focus || state.shipped.length <= earlier.shipped) return [];
  const message = `The focus has not changed since before "${state.shipped.at(-1)?.text}" shipped.`;
  return [report(now.focus, message, 'Rewrite the focus to say what matters now.')];
}

function proseMissing(cockpit: Cockpit): Report[] {
  const { now, roadmap, missing, state } = cockpit;
  const pages = [
    { file: now.file, found: now.focus !== undefined, heading: 'Current focus' },
    { file: roadmap.file, found: roadmap.hasNext, heading: 'Now — Next 3 to ship' },
  ];
  return pages.flatMap(({ file, found, heading }) => {
    if (found || hasProblem(cockpit, file)) return [];
    if (!missing.includes(file))
      return report({ file, line: 1 }, `This file has no "${heading}" section.`, 'Add that section.');
    const gone = report({ file: state.file, line: 1 }, `${file} does not exist.`, 'Restore it from git.');
    return leadingTo('create-cockpit', gone);
  });
}

function unfilled({ nextSlice, lastLog, now }: Cockpit): Report[] {
  const pages = [nextSlice, lastLog].flatMap((page) => {
    if (!page) return [];
    const found = placeholderLines(page.text);
    return found[0] ? { file: page.file, line: found[0], amount: found.length } : [];
  });
  const focus = now.focus && isPlaceholder(now.focus.text) ? [{ ...now.focus, amount: 1 }] : [];
  return [...pages, ...focus].map((place) =>
    report(place, `${count(place.amount, 'template placeholder')} left unfilled.`, 'Fill them in, or delete them.'),
  );
}
