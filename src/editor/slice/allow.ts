import { allowPaths, pathsToAllow } from '../../jobs/allow';
import { prepareContinue } from '../../jobs/continue-slice';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';

const WHY = {
  ignored: 'git ignores it, so it stays out of the commit',
  outside: 'outside the allowed paths',
  guarded: "the cockpit's state, agent settings, CI or a hook",
};

export async function acceptPaths(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('allow', 'with paths to accept'));
  const context = await hub.context(project.root);
  const waiting = await pathsToAllow(context, run.id);
  if (waiting.length === 0) throw new CockpitError('refused', 'This run has no changes that need to be accepted.');
  const paths = await pickSeveral(
    'Accept these changes as part of the work?',
    'Once you accept the changes, the remaining checks run',
    waiting.map(({ path, kind }) => ({
      value: path,
      label: plain(path),
      description: WHY[kind],
      picked: kind === 'outside' || waiting.length === 1,
    })),
  );
  await saveFirst(hub, project.root, { writes: false });
  const review = await allowPaths(context, run.id, paths);
  await runCommand(review ? 'watchRun' : 'showVerdict', { root: project.root, runId: review ?? run.id });
}

/** An agent wrote these commands, so the user sees each one whole before it may run. */
export async function allowAndContinue(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('allow-commands', 'with refused commands'));
  const context = await hub.context(project.root);
  const refused = run.refusedCommands ?? [];
  const rows = refused.map((command) => ({ value: command, label: plain(oneLine(command, 200)) }));
  const commands =
    refused.length > 1 ? await pickSeveral('Allow and continue', 'Which commands may the writer run?', rows) : refused;
  const agreed = await context.ask.confirm({
    title: 'Let the writer run these commands in this slice?',
    detail: `${commands.join('\n\n')}\n\nThey may run as you, outside any sandbox. Your own deny rules still apply.`,
    action: 'Allow and continue',
  });
  if (!agreed) return;
  await saveFirst(hub, project.root, { writes: true });
  await launch(hub, context, await prepareContinue(context, run.id, { commands }));
}
