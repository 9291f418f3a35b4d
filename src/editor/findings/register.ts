import * as vscode from 'vscode';
import { deferFinding, markFinding } from '../../jobs/findings';
import { prepareFix } from '../../jobs/fix';
import { prepareReply } from '../../jobs/reply';
import { CockpitError } from '../../model/errors';
import type { Run, RunFinding } from '../../model/run';
import { count, oneLine } from '../../model/text';
import { fieldsOf, stringOf } from '../../model/unknown';
import type { Project } from '../../runs/project';
import { findingsForAgent } from '../../tools/hand-over';
import { isSettled } from '../../verdict/recommend';
import { placeOf } from '../../verdict/show/finding-view';
import { launch } from '../runs/launch';
import { editorAsk, pickSeveral } from '../shell/ask';
import { handOver } from '../shell/hand-over';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { isRunRef, offering, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { judge, judgeIfWanted } from './judge';
import { FindingNavigator } from './navigate';
import { PlacedFindings } from './placed';
import { showProblems } from './problems';
import { FindingThreads } from './threads';

interface Picked {
  project: Project;
  run: Run;
  findings: RunFinding[];
}

export function registerFindings(hub: Hub): void {
  const placed = new PlacedFindings(hub);
  const threads = hub.own(new FindingThreads());
  const problems = hub.own(vscode.languages.createDiagnosticCollection('harnessCockpit.findings'));
  const navigator = new FindingNavigator(hub, placed, threads);
  hub.own(
    placed.onDidChange((all) => {
      showProblems(problems, all);
      threads.update(vscode.workspace.getConfiguration('harnessCockpit').get('commentThreads') === false ? [] : all);
      void vscode.commands.executeCommand(
        'setContext',
        'harnessCockpit.hasFindings',
        all.some(({ finding }) => !isSettled(finding)),
      );
    }),
  );

  /** Registers a command that acts on the finding of a thread, a row or a button, or else on those that the user picks. */
  function onFindings(name: string, verb: string, act: (picked: Picked) => Promise<unknown>): void {
    hub.command(name, async (argument) => {
      const picked = await pickFindings(hub, threads.refOf(argument) ?? argument, verb);
      await act(picked);
      await hub.runs.refresh(picked.project);
    });
  }
  const each = (act: (picked: Picked, finding: RunFinding) => Promise<unknown>) => async (picked: Picked) => {
    for (const finding of picked.findings) await act(picked, finding);
  };
  const contextOf = ({ project, findings }: Picked) =>
    hub.context(hub.workspace.folderFor(project.root, findings[0]?.file));

  onFindings(
    'openFinding',
    'Open',
    each(({ project, run }, finding) => navigator.open(project, run, finding)),
  );
  onFindings(
    'acceptFinding',
    'Accept',
    each(({ project, run }, { id }) => markFinding(project, run.id, id, 'accepted')),
  );
  onFindings(
    'reopenFinding',
    'Reopen',
    each(({ project, run }, { id }) => markFinding(project, run.id, id, 'open')),
  );
  onFindings(
    'deferFinding',
    'Defer',
    each(async (picked, { id }) => deferFinding(await contextOf(picked), picked.run.id, id)),
  );
  onFindings(
    'dismissFinding',
    'Dismiss',
    each(async ({ project, run }, { id, title }) => {
      const question = {
        title: `Dismiss: ${oneLine(title, 80)}`,
        detail: 'Why? The next reviewer is told your reason.',
        flagHint: '',
      };
      let reason = '';
      while (!reason.trim()) reason = await editorAsk.text(question);
      await markFinding(project, run.id, id, 'dismissed', reason);
    }),
  );
  onFindings('sendFindings', 'Send', async (picked) =>
    handOver(
      await contextOf(picked),
      `Send ${count(picked.findings.length, 'finding')} to your own agent`,
      findingsForAgent(picked.findings),
    ),
  );
  onFindings('fixFindings', 'Fix', async (picked) => {
    const context = await contextOf(picked);
    await saveFirst(hub, context.root, { writes: true });
    await launch(
      hub,
      context,
      await prepareFix(
        context,
        picked.run.id,
        picked.findings.map(({ id }) => id),
        {},
      ),
    );
  });
  hub.command('replyToFinding', async (reply) => {
    const { thread, text } = fieldsOf(reply);
    const ref = threads.refOf(thread);
    if (!ref?.findingId) return;
    try {
      const context = await hub.context(ref.root);
      await launch(hub, context, await prepareReply(context, ref.runId, ref.findingId, stringOf(text) ?? ''));
      threads.keepUnsent(thread, undefined);
    } catch (error) {
      threads.keepUnsent(thread, stringOf(text));
      throw error;
    }
  });
  hub.command('nextFinding', () => navigator.step(1));
  hub.command('previousFinding', () => navigator.step(-1));
  hub.command('judge', (ref) => judge(hub, ref));
  hub.command('judgeIfWanted', (ref) => judgeIfWanted(hub, ref));
}

async function pickFindings(hub: Hub, ref: unknown, verb: string): Promise<Picked> {
  const { project, run } = await runFor(hub, ref, offering('fix', 'with open findings'));
  const named = run.findings.filter(({ id }) => isRunRef(ref) && id === ref.findingId);
  if (named.length > 0) return { project, run, findings: named };
  if (run.findings.length === 0) throw new CockpitError('not-found', 'This run has no findings. Pick another in Runs.');
  const rows = run.findings.map((finding) => ({
    value: finding,
    label: plain(oneLine(finding.title)),
    description: plain([finding.severity, placeOf(finding), finding.ruling, finding.state].filter(Boolean).join(' · ')),
    picked: (verb === 'Fix' || verb === 'Send') && !isSettled(finding),
  }));
  return { project, run, findings: await pickSeveral(`${verb} which findings?`, 'Tick them, then press Enter', rows) };
}
