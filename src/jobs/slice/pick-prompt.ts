import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Cockpit, Prompt } from '../../cockpit/base/model';
import { isOpen, phaseKey, stemOf } from '../../cockpit/base/names';
import { nextUp } from '../../cockpit/base/queue';
import { unreadPrompts } from '../../cockpit/base/unread';
import { checkCockpit } from '../../cockpit/check/check';
import type { CheckResult } from '../../cockpit/check/finding';
import { pathInside } from '../../files/paths';
import { CockpitError } from '../../model/errors';
import { someOf } from '../../model/text';

/** The prompt that a request names by path, name or slug. Undefined when the words name none, and so are a task. */
export function promptNamed(cockpit: Cockpit, cwd: string, words: string): Prompt | undefined {
  const path = resolve(cwd, words.slice(0, 1000));
  const file = existsSync(path) ? pathInside(realpathSync.native(cockpit.root), realpathSync.native(path)) : words;
  const name = words.replace(/\.md$/i, '').toLowerCase();
  return (
    cockpit.prompts.find((prompt) => prompt.file === file) ??
    cockpit.prompts.find((prompt) => stemOf(prompt.file).toLowerCase() === name) ??
    cockpit.prompts.find((prompt) => !/\s/.test(name) && phaseKey(stemOf(prompt.file)) === phaseKey(name))
  );
}

/** The prompt to implement, by default the next one, unless something stands in its way. */
export function runnablePrompt(cockpit: Cockpit, named?: Prompt, findings = promptFindings(cockpit)): Prompt {
  const prompt = named ?? nextUp(cockpit);
  const unread = named || cockpit.nextSlice ? [] : unreadPrompts(cockpit);
  if (unread.length > 0) throw new CockpitError('unreadable', unread.join('\n'));
  const queued = cockpit.prompts.filter(isOpen).map(({ file }) => file);
  const others = queued.length > 0 ? `Name a queued prompt (${someOf(queued, 3)})` : 'Draft a prompt';
  const next = queued.length > 0 ? undefined : { action: 'plan-slices' as const };
  if (prompt && ['shipped', 'archived', 'done'].includes(prompt.status)) {
    const repoint = named ? '' : `, and point next_prompt in ${cockpit.state.file} at it`;
    throw new CockpitError(
      'refused',
      `${prompt.file} is already ${prompt.status}. ${others}${repoint}. To redo this one, set its status back to queued.`,
      { next },
    );
  }
  if (prompt?.discussion) {
    throw new CockpitError(
      'refused',
      `${prompt.file} is a discussion, so it needs you. There is no code to build. Brief your own agent on it instead.`,
    );
  }
  const { state } = cockpit;
  const failures = findings.filter(({ severity, file, line, rule }) => {
    const aboutNext =
      file === state.file && (!state.sound || line === state.nextPrompt?.line) && /^(PROMPT|STATE-001|IO)/.test(rule);
    return severity === 'fail' && (file === prompt?.file || (!named && aboutNext));
  });
  if (failures.length > 0) {
    const lines = failures.map(({ rule, file, line, message, fix }) => `${file}:${line} ${rule}: ${message} ${fix}`);
    throw new CockpitError('refused', ['The cockpit check fails on this prompt. Fix that first:', ...lines].join('\n'));
  }
  if (prompt) return prompt;
  throw new CockpitError('refused', `The cockpit has no next prompt. ${others}, or give the task in your own words.`, {
    next,
  });
}

export function promptFindings(cockpit: Cockpit): CheckResult['findings'] {
  return checkCockpit(cockpit, { absent: 'only the prompt is being checked' }).findings;
}
