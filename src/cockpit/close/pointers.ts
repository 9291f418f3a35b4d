import type { Cockpit } from '../base/model';
import { isOpen, stemOf } from '../base/names';
import type { StateChange } from '../check/finding';
import { unlistedMigrations } from '../check/migration-rules';
import { changeFile, createFile, type FileEdit } from '../edit/edit';
import { addToField, setFields } from '../edit/fields';
import { fromTemplate, queuedPrompt } from '../edit/new';
import { appendBlock } from '../edit/splice';
import { readFrontMatter } from '../read/front-matter';
import type { Closing } from './pages';

/** The session's prompt, its parent's progress, and the next prompt. */
export function promptChanges(cockpit: Cockpit, closing: Closing): FileEdit[] {
  const { draft, log } = closing;
  const prompt = cockpit.prompts.find(({ file }) => file === draft.prompt);
  const status = draft.shipped ? 'shipped' : 'in-progress';
  const mark = (text: string) => addToField(setFields(text, { status, session_id: log.id }), 'session_log', log.file);
  const parent = prompt?.parent?.target;
  return [
    ...(prompt ? changeFile(cockpit.root, prompt.file, mark) : []),
    ...(parent && parent !== prompt.file
      ? changeFile(cockpit.root, parent, (text) => withProgress(text, closing))
      : []),
    ...(draft.nextPrompt && draft.nextPrompt !== parent ? nextPromptChange(cockpit, closing) : []),
  ];
}

export function stateChanges(cockpit: Cockpit, { draft, log, commit, day }: Closing): StateChange[] {
  const { phase, shipped, nextPhase, nextPrompt } = draft;
  const stays = !shipped && draft.prompt !== '';
  const changes: StateChange[] = [
    { set: 'updated_at', to: day },
    { set: 'last_session_id', to: log.id },
    { set: 'last_commit', to: commit },
    { set: 'next_phase', to: (stays ? phase : nextPhase) || null },
    { set: 'next_prompt', to: (stays ? draft.prompt : nextPrompt) || null },
    ...unlistedMigrations(cockpit).map(({ id }) => ({ addTo: 'migrations_applied', item: id })),
  ];
  if (shipped) {
    changes.push({ set: 'current_phase', to: phase }, { addTo: 'phases_shipped', item: phase });
    changes.push({ removeFrom: 'phases_queued', item: phase }, { removeFrom: 'phases_backlog', item: phase });
  }
  if (nextPhase) {
    const head = cockpit.state.queued.find(({ text }) => text !== phase)?.text;
    if (!stays && head !== nextPhase) changes.push({ removeFrom: 'phases_queued', item: nextPhase });
    changes.push(
      { removeFrom: 'phases_backlog', item: nextPhase },
      { addTo: 'phases_queued', item: nextPhase, first: !stays },
    );
  }
  return changes;
}

function withProgress(text: string, { draft, log }: Closing): string {
  const said = `${draft.phase} ${draft.shipped ? 'shipped' : 'in progress'}`;
  // In an indented block, this spelling suits a map and plain text alike.
  const shape = readFrontMatter(text)?.fields.get('progress')?.shape;
  const inBlock = shape === 'block' || shape === 'literal' || shape === 'folded';
  return addToField(text, 'progress', inBlock ? `${log.id}: ${said}` : `${said} in ${log.id}`);
}

function nextPromptChange(cockpit: Cockpit, { draft, log, day }: Closing): FileEdit[] {
  const after = draft.shipped || !draft.prompt ? log.id : stemOf(draft.prompt);
  const existing = cockpit.prompts.find(({ file }) => file === draft.nextPrompt);
  if (existing) {
    const link = (text: string) =>
      setFields(text, { ...(!isOpen(existing) && { status: 'queued' }), next_after: after });
    return existing.nextAfter && isOpen(existing) ? [] : changeFile(cockpit.root, existing.file, link);
  }
  const body = draft.nextBody ? `${draft.nextBody}\n` : fromTemplate(cockpit, 'session-prompt', draft.nextPhase, day);
  const noted = draft.alternative ? appendBlock(body, `## Alternative\n\n${draft.alternative}`) : body;
  return [createFile(cockpit.root, draft.nextPrompt, queuedPrompt(noted, day, after))];
}
