import type { Cockpit } from '../../cockpit/base/model';
import { phaseOf, queueOf } from '../../cockpit/base/queue';
import { unreadPrompts } from '../../cockpit/base/unread';
import { applyEdit, type Edit, editDiff } from '../../cockpit/edit/edit';
import { addToQueueEdit, moveInQueueEdit } from '../../cockpit/edit/queue';
import { requireSoundState } from '../../cockpit/edit/state-json';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { stillLanded } from '../../history/landed';
import { queuesOf } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import { oneLine, someOf } from '../../model/text';
import { openProject } from '../../runs/project';
import type { Call, Handler } from '../shell/command';
import { say } from '../shell/say';

export const queue: Handler = async (call) => {
  const location = requireCockpit(call.cwd);
  const cockpit = await readCockpit(location);
  requireSoundState(cockpit);
  const edit = await editAsked(call, cockpit);
  if (edit && call.flag('dry-run'))
    return say(call, { version: 1, edit }, (await editDiff(edit)).trimEnd() || 'Nothing would change.');
  if (edit) applyEdit(edit);
  const after = edit ? await readCockpit(location) : cockpit;
  if (!edit) for (const note of await builtElsewhere(call)) call.note(note);
  for (const note of unreadPrompts(after)) call.note(note);
  return say(call, { version: 1, queue: queueJson(after) }, queueText(after));
};

/** A prompt stays queued here until its slice has landed, which would invite building it a second time. */
async function builtElsewhere({ cwd, env }: Call): Promise<string[]> {
  const project = await openProject(cwd, env);
  const notes = queuesOf(project.store).map(async (record) => {
    const { id, slices } = record;
    const landed = (await stillLanded(project, record)).map(({ prompt }) => prompt);
    const held = slices.filter(({ prompt, runId, dropped }) => runId && !dropped && !landed.includes(prompt));
    const titles = someOf(held.map(({ title }) => `"${oneLine(title, 60)}"`));
    return held.length > 0 ? `The queue has work on ${titles} that has not landed. See "cockpit runs show ${id}".` : [];
  });
  return (await Promise.all(notes)).flat();
}

export function queueJson(cockpit: Cockpit) {
  return queueOf(cockpit).map(({ prompt: { file, title, status, discussion }, phase, needs }) => ({
    prompt: file,
    phase,
    title,
    status,
    discussion,
    dependsOn: needs.map((need) => need.file),
  }));
}

export function queueText(cockpit: Cockpit): string {
  const lines = queueOf(cockpit).map(({ prompt, needs }, at) => {
    const notes = [
      prompt.status !== 'queued' && 'in progress',
      prompt.discussion && 'a discussion',
      needs.length > 0 && `needs ${needs.map(({ file }) => phaseOf(cockpit, file)).join(', ')}`,
    ].filter(Boolean);
    return `${at + 1}. ${oneLine(prompt.title)}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}\n   ${prompt.file}`;
  });
  if (lines.length === 0 && unreadPrompts(cockpit).length > 0) return 'No readable prompt is queued.';
  return lines.join('\n') || 'Nothing is queued. Plan slices with "cockpit plan GOAL", or "cockpit new prompt SLUG".';
}

function editAsked(call: Call, cockpit: Cockpit): Promise<Edit> | undefined {
  const [action, name, ...rest] = call.args;
  const before = call.value('before');
  if (action === undefined && before === undefined) return undefined;
  if (name && rest.length === 0) {
    if (action === 'add' && before === undefined) return addToQueueEdit(cockpit, name);
    if (action === 'move' && before) return moveInQueueEdit(cockpit, [name], before);
  }
  throw new CockpitError(
    'usage',
    'Use "cockpit queue", "cockpit queue add PROMPT" or "cockpit queue move PROMPT --before PROMPT".',
  );
}
