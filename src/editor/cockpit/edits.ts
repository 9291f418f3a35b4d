import { join } from 'node:path';
import * as vscode from 'vscode';
import { localDay } from '../../cockpit/base/dates';
import type { Cockpit } from '../../cockpit/base/model';
import { stateFolders } from '../../cockpit/base/names';
import { isStarter } from '../../cockpit/base/queue';
import { applyEdit, type Edit, editDiff } from '../../cockpit/edit/edit';
import { hookEdit } from '../../cockpit/edit/hook';
import { agentSectionEdit, initEdit, usualAgentFile } from '../../cockpit/edit/init';
import { newLogEdit, newPromptEdit, slugFor } from '../../cockpit/edit/new';
import { AGENT_FILES } from '../../cockpit/git/history';
import { pathInside } from '../../files/paths';
import { lacksDescription } from '../../jobs/describe';
import { answered, editorAsk, pickOne } from '../shell/ask';
import { focusCommand, runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { saveFirst } from '../shell/unsaved';
import type { WorkRef } from '../shell/work-ref';
import { describeProject } from './describe';
import { pickHome } from './pick-home';

export async function init(hub: Hub): Promise<void> {
  const root = await pickHome(hub);
  const edit = await initEdit(root, { trusted: vscode.workspace.isTrusted });
  const usual = usualAgentFile(root);
  const told = agentSectionEdit(edit, usual).files.length === 0;
  const file = told
    ? undefined
    : await pickOne<string | undefined>('Create a cockpit', 'Also tell your agents how to open and close a session?', [
        ...[usual, ...AGENT_FILES.filter((each) => each !== usual)].map((value) => ({
          label: `Yes, add a short section to ${value}`,
          value,
        })),
        { label: 'No, only create the cockpit', value: undefined },
      ]);
  if (file) await saveFiles(hub, root, [file]);
  const files = [...edit.files, ...(file ? agentSectionEdit(edit, file).files : [])];
  applyEdit({ ...edit, files });
  await hub.cockpits.refresh();
  // The view may open after the prompt, and would take the keyboard from it.
  await vscode.commands.executeCommand(focusCommand('cockpit'), { preserveFocus: true });
  const { cockpit } = await hub.cockpits.pick({ cockpitRoot: root });
  const first = cockpit.nextSlice;
  if (files.length > 0 && first) await vscode.window.showTextDocument(vscode.Uri.file(join(root, first.file)));
  const { isTrusted } = vscode.workspace;
  const offers = [
    ...(isTrusted && first && isStarter(first) ? [PLAN] : []),
    ...(isTrusted && lacksDescription(cockpit) ? [DESCRIBE] : []),
  ];
  const ready = files.length > 0 ? 'The cockpit is ready.' : 'The cockpit is complete, so nothing was changed.';
  if (offers.length > 0 || files.length === 0) void hub.guard(() => offer(hub, root, ready, offers));
}

const PLAN = { label: 'Plan slices', said: 'An agent can turn your goal into its first slices.' };
const DESCRIBE = {
  label: 'Describe the project',
  said: 'A read-only agent can draft architecture.md and carte.md from the code.',
};

async function offer(hub: Hub, cockpitRoot: string, ready: string, offers: (typeof PLAN)[]): Promise<void> {
  const message = [ready, ...offers.map(({ said }) => said)].join(' ');
  const picked = await vscode.window.showInformationMessage(message, ...offers.map(({ label }) => label));
  if (picked === PLAN.label) await runCommand('planSlices', { cockpitRoot });
  if (picked !== DESCRIBE.label) return;
  await describeProject(hub, cockpitRoot);
  if (offers.includes(PLAN)) await offer(hub, cockpitRoot, 'The pages are written.', [PLAN]);
}

export async function create(hub: Hub, about: WorkRef | undefined, kind: 'prompt' | 'log'): Promise<void> {
  const cockpitRoot = (await hub.cockpits.pick(about)).cockpit.root;
  const name = await editorAsk.text({
    title: `New ${kind}`,
    detail: 'A short name, such as Credit notes.',
  });
  const slug = slugFor(answered(name.trim() || undefined));
  await saveBeforeEdit(hub, (await hub.cockpits.pick({ cockpitRoot })).cockpit);
  const { cockpit } = await hub.cockpits.pick({ cockpitRoot });
  const edit =
    kind === 'prompt' ? await newPromptEdit(cockpit, slug, localDay(), name.trim()) : newLogEdit(cockpit, slug);
  applyEdit(edit);
  const made = edit.files.find(({ before }) => before === undefined);
  if (made) await vscode.window.showTextDocument(vscode.Uri.file(join(edit.root, made.file)));
}

export async function installHook(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const edit: Edit = await hookEdit((await hub.cockpits.pick(about)).cockpit);
  if (edit.files.length > 0) {
    await hub.texts.show('pre-push.diff', await editDiff(edit));
    await pickOne('Check the cockpit before every push?', 'The diff below is the change to your hooks', [
      { label: 'Install the hook', value: true },
    ]);
    applyEdit(edit);
  }
  const where = edit.files.map(({ file }) => file).join(', ');
  void vscode.window.showInformationMessage(
    plain(where ? `The pre-push hook is installed: ${where}.` : 'The hook is already installed.'),
  );
}

/** We edit the cockpit's files on disk, so an unsaved editor of one would end up in conflict. */
export function saveBeforeEdit(hub: Hub, cockpit: Cockpit): Promise<void> {
  return saveFiles(hub, cockpit.root, stateFolders(cockpit));
}

async function saveFiles(hub: Hub, root: string, files: string[]): Promise<void> {
  const base = hub.workspace.fileOf(vscode.Uri.file(root));
  if (!base) return;
  const { project, path } = base;
  const paths = files.flatMap((file) => pathInside(project.root, join(project.root, path, file)) ?? []);
  await saveFirst(hub, project.root, { writes: true, paths });
}
