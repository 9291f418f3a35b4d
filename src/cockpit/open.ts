import type { CriticalRule } from '../model/critical-rule';
import { splitLines } from '../model/lines';
import { oneLine } from '../model/text';
import type { CockpitLocation } from './base/model';
import { nextUp } from './base/queue';
import { readCriticalRules } from './critical-rules';
import type { InspectOptions } from './inspect';
import { parentChain, readPromptText } from './read/prompt-body';
import { readStatus, type Status, statusText } from './status';

/** All that a new session needs to start. */
export interface Opening {
  version: 1;
  status: Status;
  prompt: { file: string; text: string } | null;
  /** Nearest first. */
  parents: { file: string; text: string }[];
  rules: CriticalRule[];
  /** Absent in a folder that is not trusted. */
  orientation?: Orientation | undefined;
}

const ORIENTATION = {
  shippedOn: 'The next prompt has already shipped on',
  leftUndone: 'The last session left undone',
  questions: 'Questions from blocked agents',
  openFindings: 'Open findings',
  deferredFindings: 'Deferred findings',
  followUps: 'Follow-ups in the backlog',
  work: 'Work since the last close',
};
const MOST_LINES = 5;

export type Orientation = Record<keyof typeof ORIENTATION, string[]>;

function orientationText(orientation: Orientation): string {
  return Object.entries(ORIENTATION)
    .flatMap(([key, title]) => {
      const items = orientation[key as keyof Orientation];
      const lines = items.slice(0, MOST_LINES).map((item) => `- ${oneLine(item, 240)}`);
      const more = items.length > MOST_LINES ? [`- and ${items.length - MOST_LINES} more`] : [];
      return items.length > 0 ? [`${title}:`, ...lines, ...more].join('\n') : [];
    })
    .join('\n\n');
}

export async function openSession(location: CockpitLocation, home: string, options?: InspectOptions): Promise<Opening> {
  const { cockpit, status } = await readStatus(location, options);
  const next = nextUp(cockpit);
  const parents = next ? parentChain(cockpit, next) : [];
  return {
    version: 1,
    status,
    prompt: next
      ? {
          file: next.file,
          text: next === cockpit.nextSlice ? cockpit.nextSlice.text : readPromptText(cockpit.root, next.file),
        }
      : null,
    parents: parents.map(({ file }) => ({ file, text: readPromptText(cockpit.root, file) })),
    rules: readCriticalRules(cockpit.root, home),
  };
}

export function openingText({ status, prompt, parents, rules, orientation }: Opening): string {
  const standing = orientation && orientationText(orientation);
  const part = (title: string, text: string) => `===== ${title} =====\n\n${splitLines(text).join('\n').trim()}`;
  const warning = status.check.ok
    ? []
    : ['The cockpit check fails, so what follows may be out of date. Fix its failures first.'];
  return [
    part('Status', statusText(status)),
    ...warning,
    ...(standing ? [part('Where things stand', standing)] : []),
    prompt
      ? part(`This session's prompt: ${prompt.file}`, prompt.text)
      : part("This session's prompt", 'There is no next prompt. Agree on one first.'),
    ...parents.map(({ file, text }) => part(`Parent prompt, for context: ${file}`, text)),
    part('Critical rules', rulesText(rules)),
  ].join('\n\n');
}

export function rulesText(rules: CriticalRule[]): string {
  if (rules.length === 0) return 'None. Define them as <critical-rule id="..."> blocks in CLAUDE.md or AGENTS.md.';
  return rules.map(({ id, layer, file, line, text }) => `[${id}] ${layer}, ${file}:${line}\n${text}`).join('\n\n');
}
