import { join } from 'node:path';
import { readText } from '../../files/read';
import { someOf } from '../../model/text';
import type { Cockpit } from '../base/model';
import { logsSinceClose, slugOfLog } from '../base/names';
import { workCommitLine } from '../base/work-commit';
import { changeFile, createFile, type FileEdit } from '../edit/edit';
import { addToField, setFields } from '../edit/fields';
import { fromTemplate, nextLogId } from '../edit/new';
import { appendBlock, replaceBody, spliceLines } from '../edit/splice';
import { LIST_MARKER } from '../read/entries';
import { contentLines, outlineOf, sectionsOf } from '../read/markdown';
import { KEPT_PARTS } from '../read/memory';
import { isTemplatePhrase } from '../read/placeholders';
import type { CloseDraft } from './draft';
import { kindOfSession, sliceTitle, stillOpen } from './outcome';

type Part = 'summary' | 'notShipped' | 'decisions' | 'lasting' | 'answers' | 'followUps' | 'evidence' | 'next';

type LogPart = [part: Part, heading: string, body: string];

const PARTS: [Part, RegExp][] = [
  ['notShipped', /not ship|didn t ship|left to do|non livre|pas livre/],
  ['lasting', KEPT_PARTS.lasting],
  ['answers', KEPT_PARTS.answers],
  ['followUps', KEPT_PARTS.followUps],
  ['decisions', /decision/],
  ['summary', /shipped|work done|summary|livre|resume/],
  ['evidence', /evidence|verif|gates/],
  ['next', /^next|suite|prochain/],
];

export interface SessionLog {
  id: string;
  file: string;
}

/** A log that was started for this session, under any name, is completed and not doubled. `added` are new files. */
export function sessionLog(cockpit: Cockpit, slug: string, day: string, added: string[] = []): SessionLog {
  const later = logsSinceClose(cockpit);
  const isBlank = (text: string) => outlineOf(text).lines.some((line) => /^<[A-Z]\w* [^=<>]*>$/.test(line));
  const started =
    later.findLast(({ id }) => slugOfLog(id) === slug) ??
    later.findLast(({ file }) => added.includes(file) || isBlank(readText(join(cockpit.root, file))?.text ?? ''));
  const id = started?.id ?? nextLogId(cockpit, slug, day);
  return { id, file: started?.file ?? `${cockpit.state.logsDir}/${id}.md` };
}

/** The log takes its headings from the project's template, wherever that has one for what we write. */
export function logChange(
  cockpit: Cockpit,
  draft: CloseDraft,
  log: SessionLog,
  commit: string,
  day: string,
): FileEdit[] {
  const declare = (started: string) => {
    const at = outlineOf(started).title?.start;
    const line = workCommitLine(commit);
    const text = at === undefined ? appendBlock(started, line) : spliceLines(started, at, 0, ['', line]);
    return draft.shipped ? addToField(text, 'phase', draft.phase) : text;
  };
  const unfinished = kindOfSession(draft) === 'unfinished';
  const open = draft.nextPrompt ? [] : stillOpen(cockpit, draft).map((file) => `\`${file}\``);
  const next = [
    unfinished && `Finish \`${draft.prompt || draft.phase}\`.`,
    draft.nextPrompt && `${unfinished ? 'Then ' : ''}\`${draft.nextPrompt}\``,
    open.length > 0 && `Still open: ${someOf(open)}.`,
    draft.alternative && `Alternative: ${draft.alternative}`,
  ];
  const parts: LogPart[] = [
    [
      'summary',
      draft.shipped ? 'Shipped this session' : 'Work done',
      draft.summary || 'No change outside the cockpit.',
    ],
    [
      'notShipped',
      'Did not ship',
      draft.notShipped || (unfinished ? `The rest of ${sliceTitle(cockpit, draft)}.` : ''),
    ],
    ['decisions', 'Scope decisions', draft.decisions],
    ['lasting', 'For later slices', draft.lasting],
    ['answers', 'Questions and answers', draft.answers],
    ['followUps', 'Follow-ups', draft.followUps],
    ['evidence', 'Verification', draft.evidence],
    ['next', 'Next', next.filter(Boolean).join('\n\n') || 'Nothing is queued.'],
  ];
  if (cockpit.logs.some(({ file }) => file === log.file)) {
    return changeFile(cockpit.root, log.file, (text) =>
      declare(
        parts.reduce(
          complete,
          draft.shipped ? text : text.replace(/^(#+) Shipped this session(?=\r?$)/m, '$1 Work done'),
        ),
      ),
    );
  }
  const headings = sectionsOf(outlineOf(fromTemplate(cockpit, 'session-log', log.id, day)), PARTS);
  const worked = draft.prompt
    ? `\`${draft.prompt}\` (${draft.shipped ? 'shipped' : 'not finished, still open'})`
    : 'none (other work)';
  const text = [
    `# ${log.id}`,
    `- **Session prompt** : ${worked}\n- **Previous session end** : ${cockpit.state.lastCommit?.text ?? 'none'}\n${workCommitLine(commit)}`,
    ...parts
      .filter(([, , body]) => body)
      .map(([part, heading, body]) => {
        const own = part === 'summary' && !draft.shipped ? undefined : headings.find(({ kind }) => kind === part);
        return `## ${own?.text ?? heading}\n\n${body}`;
      }),
  ].join('\n\n');
  return [
    createFile(cockpit.root, log.file, draft.shipped ? setFields(`${text}\n`, { phase: draft.phase }) : `${text}\n`),
  ];
}

/** What a log says was not done, one entry for each line. */
export function leftUndone(log: string): string[] {
  const outline = outlineOf(log);
  return sectionsOf(outline, PARTS)
    .filter(({ kind }) => kind === 'notShipped')
    .flatMap(({ start, ownEnd }) => contentLines(outline, start, ownEnd))
    .map((at) => (outline.lines[at] ?? '').replace(LIST_MARKER, '').trim())
    .filter((line) => !isTemplatePhrase(line) && !/^\W*(?:none|nothing|todo)(?: recorded)?\W*$/i.test(line));
}

/** Fills a section that is still the template's, and adds to one that someone has written in. */
function complete(text: string, [part, heading, body]: LogPart): string {
  const outline = outlineOf(text);
  const section = sectionsOf(outline, PARTS).find(({ kind }) => kind === part);
  if (!section) return body ? appendBlock(text, `## ${heading}\n\n${body}`) : text;
  const said = contentLines(outline, section.start, section.ownEnd);
  if (said.every((at) => isTemplatePhrase(outline.lines[at] ?? '') && !outline.lines[at]?.includes('TODO')))
    return body ? replaceBody(text, section, body) : spliceLines(text, section.at, section.ownEnd - section.at, []);
  return body ? spliceLines(text, (said.at(-1) ?? 0) + 1, 0, ['', body]) : text;
}
