import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { shippedPath } from '../../files/shipped';
import { splitLines } from '../../model/lines';
import { wordsOf } from '../../model/text';
import type { Cockpit } from '../base/model';
import { outlineOf } from './markdown';
import { pageText, withoutDecisions } from './memory';
import { isTemplatePhrase } from './placeholders';

/** What someone has written in a page that began as one of our templates, under the headings that it stands below. */
export function beyondTemplate(page: string, template: string): string {
  // A formatter may have laid it out anew, and the project may have been renamed.
  const gist = (line: string) => wordsOf(line.replace(/\{\{\w+\}\}/g, 'anyname'));
  const ours = splitLines(readFileSync(shippedPath('templates', 'cockpit', template), 'utf8')).map(
    (line) => new RegExp(`^${gist(line).replaceAll('anyname', '.*')}$`),
  );
  const { lines, headings, hidden } = outlineOf(page);
  const isHeading = new Set(headings.map(({ at }) => at));
  const theirs = lines.flatMap((line, at) => {
    const isBlank = !hidden[at] && (isHeading.has(at) || isTemplatePhrase(line));
    return isBlank || ours.some((own) => own.test(wordsOf(line))) ? [] : at;
  });
  const above = headings.filter(({ start, ownEnd }) => theirs.some((at) => at >= start && at < ownEnd));
  const kept = new Set([...theirs, ...above.map(({ at }) => at)]);
  return lines.filter((_, at) => kept.has(at)).join('\n');
}

/** The architecture and map pages that say something of the project. Decisions alone are no description. */
export function writtenPages({ root, pages }: Cockpit): string[] {
  const isWritten = (file: string) => beyondTemplate(withoutDecisions(pageText(root, file)), posix.basename(file));
  return pages.map(({ file }) => file).filter(isWritten);
}
