import { count, someOf } from '../../model/text';
import type { Cockpit, Prompt } from '../base/model';
import { isFiller, isOpen, phaseKey, stemOf, tidyPath } from '../base/names';
import { promptOfPhase, queueOf } from '../base/queue';
import {
  atKey,
  fieldRepair,
  hasProblem,
  leadingTo,
  type Repair,
  type Report,
  type Rule,
  report,
  stateRepair,
} from './finding';

const STATUSES = ['queued', 'in-progress', 'shipped', 'archived'];

export const PROMPT_RULES: Rule[] = [
  { id: 'PROMPT-001', severity: 'fail', needs: 'state', find: nextPromptMissing },
  { id: 'PROMPT-002', severity: 'fail', needs: 'state', find: nextPromptBare },
  { id: 'PROMPT-003', severity: 'fail', needs: 'state', find: nextPromptClosed },
  { id: 'PROMPT-004', severity: 'warn', needs: 'state', find: barePrompts },
  { id: 'PROMPT-005', severity: 'fail', needs: 'state', find: logPointers },
  { id: 'PROMPT-006', severity: 'warn', needs: 'state', find: unknownStatuses },
  { id: 'PROMPT-011', severity: 'warn', needs: 'state', find: nothingNext },
  { id: 'PROMPT-012', severity: 'fail', needs: 'state', find: parkedWithQueue },
];

function nextPromptMissing(cockpit: Cockpit): Report[] {
  const { nextPrompt, queued, sessionsDir } = cockpit.state;
  if (!nextPrompt || cockpit.nextSlice || hasProblem(cockpit, sessionsDir)) return [];
  if (hasProblem(cockpit, tidyPath(cockpit.root, nextPrompt.text))) return [];
  if (isFiller(nextPrompt.text)) {
    if (queued.length > 0 || !nextPrompt.text) return [];
    const repair = stateRepair(cockpit, 'Set next_prompt to null', { set: 'next_prompt', to: null });
    return [
      report(
        nextPrompt,
        `next_prompt is "${nextPrompt.text}", which is not a file.`,
        'Name a prompt, or use null.',
        repair,
      ),
    ];
  }
  const message = `The next prompt, ${nextPrompt.text}, is not a Markdown file in this project.`;
  return [
    leadingTo('new-prompt', report(nextPrompt, message, 'Correct the path, or add the prompt.', pointAtQueue(cockpit))),
  ];
}

function nextPromptBare(cockpit: Cockpit): Report[] {
  const next = cockpit.nextSlice;
  if (!next || next.hasFrontMatter || hasProblem(cockpit, next.file)) return [];
  const fix = 'Start the file with front matter that holds "status: queued".';
  return [report(next, 'The next prompt has no front matter.', fix, fieldRepair(next.file, 'status', 'queued'))];
}

function nextPromptClosed(cockpit: Cockpit): Report[] {
  const next = cockpit.nextSlice;
  if (!next?.hasFrontMatter || isOpen(next) || hasProblem(cockpit, next.file)) return [];
  if (!next.status) {
    return [
      report(
        next,
        'The next prompt has no status.',
        'Add "status: queued".',
        fieldRepair(next.file, 'status', 'queued'),
      ),
    ];
  }
  const message = `The next prompt, ${next.file}, is "${next.status}", and not queued or in progress.`;
  const fix = 'Point next_prompt at the slice that comes next, or correct the status.';
  return [report(atKey(cockpit, 'next_prompt'), message, fix, pointAtQueue(cockpit))];
}

function barePrompts(cockpit: Cockpit): Report[] {
  return otherPrompts(cockpit, ({ hasFrontMatter }) => !hasFrontMatter).map((prompt) =>
    report(prompt, 'This prompt has no front matter, so it cannot be checked.', 'Add front matter with a status.'),
  );
}

function unknownStatuses(cockpit: Cockpit): Report[] {
  return otherPrompts(cockpit, ({ hasFrontMatter, status }) => hasFrontMatter && !STATUSES.includes(status)).map(
    (prompt) => {
      const message = prompt.status ? `"${prompt.status}" is not a status.` : 'This prompt has no status.';
      const repair = /^(?:done|completed?)$/.test(prompt.status)
        ? fieldRepair(prompt.file, 'status', 'shipped')
        : undefined;
      return report(prompt, message, `Use one of ${STATUSES.join(', ')}.`, repair);
    },
  );
}

function logPointers(cockpit: Cockpit): Report[] {
  const { logsDir } = cockpit.state;
  // With the whole folder gone, one finding about the folder says it all.
  const folderTold = hasProblem(cockpit, logsDir) || (cockpit.missing.includes(logsDir) && cockpit.shipped.length > 0);
  const told = new Set(cockpit.problems.map(({ file }) => file));
  const suspects = cockpit.prompts.filter(({ status, logs }) =>
    logs.length > 0 ? logs.some(({ target }) => !target) : status === 'shipped',
  );
  return suspects.flatMap((prompt) => {
    const dead = folderTold ? [] : prompt.logs.filter(({ target }) => !target);
    if (told.has(prompt.file)) return [];
    const fix = "Point session_log at the session's log.";
    const repair = prompt.logs.length > 1 ? undefined : linkLog(cockpit, prompt);
    if (prompt.logs.length === 0)
      return report(prompt, 'This prompt is shipped and names no session log.', fix, repair);
    return dead.map((link) => report(link, `session_log names ${link.text}, which is not a log file.`, fix, repair));
  });
}

const logsByName = new WeakMap<Cockpit, Map<string, string>>();

function linkLog(cockpit: Cockpit, prompt: Prompt): Repair | undefined {
  const named =
    logsByName.get(cockpit) ??
    new Map(cockpit.logs.flatMap(({ id, file, phases }) => [id, ...phases.map(phaseKey)].map((name) => [name, file])));
  logsByName.set(cockpit, named);
  const log = named.get(prompt.sessionId?.text ?? '') ?? named.get(phaseKey(stemOf(prompt.file)));
  return log ? fieldRepair(prompt.file, 'session_log', log) : undefined;
}

function nothingNext(cockpit: Cockpit): Report[] {
  const { shipped, queued, nextPrompt, faulty } = cockpit.state;
  if (shipped.length === 0 || queued.length > 0 || nextPrompt?.text || faulty.includes('next_prompt')) return [];
  const [head, ...rest] = queueOf(cockpit);
  if (head) {
    const message = `The queue holds ${count(rest.length + 1, 'prompt')}, and state.json names none as next.`;
    const changes = [
      { set: 'next_phase', to: head.phase },
      { set: 'next_prompt', to: head.prompt.file },
    ];
    const repair = stateRepair(cockpit, `Make ${head.prompt.file} the next prompt`, ...changes);
    return [report(atKey(cockpit, 'next_prompt'), message, 'Name the first as next_prompt.', repair)];
  }
  const fix = 'Queue more work, unless the project is done or on hold.';
  return [
    leadingTo(
      'plan-slices',
      report(atKey(cockpit, 'next_prompt'), 'Nothing is queued and there is no next prompt.', fix),
    ),
  ];
}

function parkedWithQueue(cockpit: Cockpit): Report[] {
  const { queued, nextPrompt, faulty } = cockpit.state;
  if (queued.length === 0 || !isFiller(nextPrompt?.text) || faulty.includes('next_prompt')) return [];
  const message = `There is no next prompt, with ${count(queued.length, 'phase')} queued: ${someOf(queued.map(({ text }) => text))}.`;
  const fix = 'Point next_prompt at the first one, or move them to phases_backlog.';
  return [report(atKey(cockpit, 'next_prompt'), message, fix, pointAtQueue(cockpit))];
}

function pointAtQueue(cockpit: Cockpit): Repair | undefined {
  const shipped = new Set(cockpit.shipped.map(({ text }) => text));
  const phase = cockpit.state.queued.find(({ text }) => !shipped.has(text))?.text;
  const prompt = phase && promptOfPhase(cockpit, phase);
  if (!prompt) return undefined;
  const changes = [
    { set: 'next_phase', to: phase },
    { set: 'next_prompt', to: prompt.file },
  ];
  return stateRepair(cockpit, `Make ${prompt.file} the next prompt`, ...changes);
}

function otherPrompts(cockpit: Cockpit, matches: (prompt: Prompt) => boolean): Prompt[] {
  const told = new Set([cockpit.nextSlice?.file, ...cockpit.problems.map(({ file }) => file)]);
  const inFolder = ({ file }: Prompt) => file.startsWith(`${cockpit.state.sessionsDir}/`);
  return cockpit.prompts.filter((prompt) => matches(prompt) && inFolder(prompt) && !told.has(prompt.file));
}
