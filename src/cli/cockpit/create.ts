import { join, relative } from 'node:path';
import type { CockpitLocation } from '../../cockpit/base/model';
import { applyEdit, type Edit, editDiff } from '../../cockpit/edit/edit';
import { hookEdit } from '../../cockpit/edit/hook';
import { agentSectionEdit, initEdit, usualAgentFile } from '../../cockpit/edit/init';
import { newLogEdit, newPromptEdit } from '../../cockpit/edit/new';
import { requireCockpit } from '../../cockpit/find';
import { AGENT_FILES } from '../../cockpit/git/history';
import { readCockpit } from '../../cockpit/read/cockpit';
import { writeLauncher } from '../../files/launcher';
import { shippedPath } from '../../files/shipped';
import { CockpitError, codeOf } from '../../model/errors';
import type { Call, Handler } from '../shell/command';
import { say } from '../shell/say';

export const init: Handler = async (call) => {
  const edit = await initEdit(call.cwd);
  const files = [...edit.files, ...(await agentSection(call, edit))];
  const isNew = files.some(({ file }) => file.endsWith('/state.json'));
  const isAsked = call.flag('describe') || call.value('from') !== undefined || call.values('backend').length > 0;
  // A dry run has no cockpit to describe until one exists.
  const describes = isAsked && !(isNew && call.flag('dry-run'));
  // Standard output holds one result.
  const told = describes ? { ...call, format: 'text' as const, print: call.note } : call;
  const code = await carryOut(told, { ...edit, files }, 'The cockpit is complete; nothing was changed.');
  const describe = async () => (await import('./describe')).describeByAgent(call);
  if (describes) return describe();
  if (call.flag('dry-run') || !isNew) return code;
  call.note('Commit these files now, so that your next review holds only your own changes.');
  call.note('To have an agent plan the first slices, run "cockpit plan GOAL".');
  // An agent costs money, so --yes does not start one.
  const mayAsk = call.ask.interactive && !call.flag('yes') && call.format !== 'json';
  const title = 'Have an agent read the code, and draft architecture.md and carte.md for you to preview?';
  if (mayAsk && (await call.ask.confirm({ title, action: 'Draft them' }))) return describe();
  call.note('To have an agent draft architecture.md and carte.md from the code, run "cockpit init --describe".');
  return code;
};

export const create: Handler = async (call) => {
  const [kind, slug, ...rest] = call.args;
  if ((kind !== 'prompt' && kind !== 'log') || !slug || rest.length > 0) {
    throw new CockpitError('usage', 'Use "cockpit new prompt SLUG" or "cockpit new log SLUG".');
  }
  const cockpit = await readCockpit(requireCockpit(call.cwd));
  return carryOut(call, kind === 'prompt' ? await newPromptEdit(cockpit, slug) : newLogEdit(cockpit, slug));
};

export const installHook: Handler = async (call) => {
  const edit = await hookEdit(requireCockpit(call.cwd));
  if (!call.flag('dry-run')) writeLauncher(call.env, process.execPath, shippedPath('dist', 'cli.js'));
  return carryOut(call, edit, 'The hook is already installed.');
};

async function agentSection(call: Call, location: CockpitLocation): Promise<Edit['files']> {
  const named = call.value('agent-file');
  if (named === 'none') return [];
  if (named && !AGENT_FILES.includes(named)) {
    throw new CockpitError('usage', `--agent-file takes ${AGENT_FILES.join(', ')} or none, not "${named}".`);
  }
  const file = named ?? usualAgentFile(location.root);
  try {
    const edit = agentSectionEdit(location, file);
    if (named || edit.files.length === 0 || call.flag('dry-run')) return edit.files;
    const title = `Tell agents in ${file} how to open and close a session?`;
    return (await call.ask.confirm({ title, detail: await editDiff(edit), action: 'Add it' })) ? edit.files : [];
  } catch (error) {
    if (codeOf(error) !== 'ask') throw error;
    call.note(`To tell agents how to open and close a session, run "cockpit init --agent-file ${file}".`);
    return [];
  }
}

async function carryOut(call: Call, edit: Edit, whenEmpty = ''): Promise<number> {
  if (call.flag('dry-run')) return say(call, { version: 1, edit }, (await editDiff(edit)).trimEnd() || whenEmpty);
  applyEdit(edit);
  const written = edit.files.map(({ file, before }) => ({
    file: relative(call.cwd, join(edit.root, file)),
    created: before === undefined,
  }));
  const lines = written.map(({ file, created }) => `${created ? 'Created' : 'Changed'} ${file}`);
  return say(call, { version: 1, written }, lines.join('\n') || whenEmpty);
}
