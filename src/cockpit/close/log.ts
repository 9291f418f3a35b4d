import type { Cockpit } from '../base/model';
import { slugOfLog } from '../base/names';
import { changeFile, createFile, type FileEdit } from '../edit/edit';
import { addToField, setFields } from '../edit/fields';
import { fromTemplate, nextLogId } from '../edit/new';
import { appendBlock, replaceBody, spliceLines } from '../edit/splice';
import { workCommitLine } from '../git/closes';
import { contentLines, outlineOf, sectionsOf } from '../read/markdown';
import { isPlaceholder } from '../read/placeholders';
import type { CloseDraft } from './draft';

type Part = 'summary' | 'notShipped' | 'decisions' | 'evidence' | 'next';

/** `orElse` stands in for an empty body, in a section where nobody has written. */
type LogPart = [part: Part, heading: string, body: string, orElse?: string];

const PARTS: [Part, RegExp][] = [
  ['notShipped', /not ship|didn t ship|non livre|pas livre/],
  ['decisions', /decision/],
  ['summary', /shipped|summary|livre|resume/],
  ['evidence', /evidence|verif|gates/],
  ['next', /^next|suite|prochain/],
];

export interface SessionLog {
  id: string;
  file: string;
}

/** A log that "cockpit new log" started for this session is completed, and not doubled. */
export function sessionLog(cockpit: Cockpit, slug: string, day: string): SessionLog {
  const last = cockpit.lastLog?.id ?? '';
  const started = cockpit.logs.findLast(({ id }) => slugOfLog(id) === slug && (id > last || !slugOfLog(last)));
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
  const next = [
    draft.nextPrompt && `\`${draft.nextPrompt}\``,
    draft.alternative && `Alternative: ${draft.alternative}`,
  ];
  const parts: LogPart[] = [
    ['summary', 'Shipped this session', draft.summary || 'No change outside the cockpit.'],
    ['notShipped', 'Did not ship', draft.notShipped, 'Nothing recorded.'],
    ['decisions', 'Scope decisions', draft.decisions, 'None recorded.'],
    ['evidence', 'Verification', draft.evidence, 'No gate or audit recorded.'],
    ['next', 'Next', next.filter(Boolean).join('\n\n') || 'Nothing is queued.'],
  ];
  if (cockpit.logs.some(({ file }) => file === log.file)) {
    return changeFile(cockpit.root, log.file, (text) => declare(parts.reduce(complete, text)));
  }
  const headings = sectionsOf(outlineOf(fromTemplate(cockpit, 'session-log', log.id, day)), PARTS);
  const worked = draft.prompt ? `\`${draft.prompt}\` (${draft.shipped ? 'shipped' : 'still open'})` : 'none';
  const text = [
    `# ${log.id}`,
    `- **Session prompt** : ${worked}\n- **Previous session end** : ${cockpit.state.lastCommit?.text ?? 'none'}\n${workCommitLine(commit)}`,
    ...parts.map(
      ([part, heading, body, orElse]) =>
        `## ${headings.find(({ kind }) => kind === part)?.text ?? heading}\n\n${body || orElse}`,
    ),
  ].join('\n\n');
  return [
    createFile(cockpit.root, log.file, draft.shipped ? setFields(`${text}\n`, { phase: draft.phase }) : `${text}\n`),
  ];
}

/** Fills a section that is still the template's, and adds to one that someone has written in. */
function complete(text: string, [part, heading, body, orElse = '']: LogPart): string {
  const outline = outlineOf(text);
  const section = sectionsOf(outline, PARTS).find(({ kind }) => kind === part);
  if (!section) return appendBlock(text, `## ${heading}\n\n${body || orElse}`);
  const said = contentLines(outline, section.start, section.ownEnd);
  if (said.every((at) => isPlaceholder(outline.lines[at] ?? '') && !outline.lines[at]?.includes('TODO')))
    return replaceBody(text, section, body || orElse);
  return body ? spliceLines(text, (said.at(-1) ?? 0) + 1, 0, ['', body]) : text;
}
