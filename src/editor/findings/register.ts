import * as vscode from 'vscode';
import { readRun } from '../../history/read-run';
import { deferFindings, markFindings } from '../../jobs/findings';
import { prepareFix } from '../../jobs/fix';
import { prepareReply } from '../../jobs/reply';
import { CockpitError } from '../../model/errors';
import { placeOf } from '../../model/finding';
import type { Run, RunFinding } from '../../model/run';
import { count, oneLine } from '../../model/text';
import type { Project } from '../../runs/project';
import { findingsForAgent } from '../../tools/hand-over';
import { isSettled } from '../../verdict/recommend';
import { triageProgress } from '../../verdict/show/finding-view';
import { editorAsk, pickSeveral } from '../shell/ask';
import type { Handlers } from '../shell/commands';
import { setKey } from '../shell/context-keys';
import { handOver } from '../shell/hand-over';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { isRunRef, offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { judge, judgeIfWanted } from './judge';
import { FindingNavigator } from './navigate';
import { PlacedFindings } from './placed';
import { showProblems } from './problems';
import { apply, prove } from './proofs';
import { FindingThreads } from './threads';

type Verb = 'Open' | 'Accept' | 'Reopen' | 'Defer' | 'Dismiss' | 'Send' | 'Fix';

const MARKING: Verb[] = ['Accept', 'Reopen', 'Defer', 'Dismiss'];
const PROGRESS_MS = 8000;

interface Picked {
  project: Project;
  run: Run;
  findings: RunFinding[];
}

export function registerFindings(hub: Hub): Handlers<'findings'> {
  const placed = new PlacedFindings(hub);
  const threads = hub.own(new FindingThreads());
  const problems = hub.own(vscode.languages.createDiagnosticCollection('harnessCockpit.findings'));
  const navigator = new FindingNavigator(hub, placed, threads);
  hub.own(
    placed.onDidChange((all) => {
      showProblems(problems, all);
      threads.update(vscode.workspace.getConfiguration('harnessCockpit').get('commentThreads') === false ? [] : all);
      setKey(
        'hasFindings',
        all.some(({ finding }) => !isSettled(finding)),
      );
    }),
  );

  const refOf = (source?: RunRef | vscode.CommentThread) => (isRunRef(source) ? source : threads.refOf(source));

  /** A handler that acts on the finding of a thread, a row, a button or the cursor, or else on those that the user picks. */
  function onFindings(verb: Verb, act: (picked: Picked) => Promise<unknown>) {
    return async (source?: RunRef | vscode.CommentThread) => {
      const atCursor = source === undefined && MARKING.includes(verb) ? navigator.atCursor() : undefined;
      const picked = await pickFindings(hub, atCursor ?? refOf(source), verb);
      await act(picked);
      await hub.runs.refresh(picked.project);
      if (MARKING.includes(verb))
        vscode.window.setStatusBarMessage(triageProgress(await readRun(picked.project, picked.run.id)), PROGRESS_MS);
    };
  }
  const each = (act: (picked: Picked, finding: RunFinding) => Promise<unknown>) => async (picked: Picked) => {
    for (const finding of picked.findings) await act(picked, finding);
  };
  const contextOf = ({ project, findings }: Picked) =>
    hub.context(hub.workspace.folderFor(project.root, findings[0]?.file));

  return {
    openFinding: onFindings(
      'Open',
      each(({ project, run }, finding) => navigator.open(project, run, finding)),
    ),
    acceptFinding: onFindings(
      'Accept',
      each(({ project, run }, { id }) => markFindings(project, run.id, [id], 'accepted')),
    ),
    reopenFinding: onFindings(
      'Reopen',
      each(({ project, run }, { id }) => markFindings(project, run.id, [id], 'open')),
    ),
    deferFinding: onFindings(
      'Defer',
      each(async (picked, { id }) => deferFindings(await contextOf(picked), picked.run.id, [id])),
    ),
    dismissFinding: onFindings(
      'Dismiss',
      each(async ({ project, run }, { id, title }) => {
        const question = {
          title: `Dismiss: ${oneLine(title, 80)}`,
          detail: 'Why? The next reviewer is told your reason.',
        };
        let reason = '';
        while (!reason.trim()) reason = await editorAsk.text(question);
        await markFindings(project, run.id, [id], 'dismissed', reason);
      }),
    ),
    sendFindings: onFindings('Send', async (picked) =>
      handOver(
        await contextOf(picked),
        `Send ${count(picked.findings.length, 'finding')} to your own agent`,
        findingsForAgent(picked.findings),
      ),
    ),
    fixFindings: onFindings('Fix', async (picked) => {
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
    }),
    proveFindings: (source) => prove(hub, refOf(source)),
    applyProofs: (source) => apply(hub, refOf(source)),
    replyToFinding: async (reply) => {
      const { thread, text = '' } = reply ?? {};
      const ref = threads.refOf(thread);
      if (!ref?.findingId) return;
      try {
        const context = await hub.context(ref.root);
        await launch(hub, context, await prepareReply(context, ref.runId, ref.findingId, text));
        threads.keepUnsent(thread, undefined);
      } catch (error) {
        threads.keepUnsent(thread, text);
        throw error;
      }
    },
    nextFinding: () => navigator.move(1),
    previousFinding: () => navigator.move(-1),
    judge: (ref) => judge(hub, ref),
    judgeIfWanted: (ref) => judgeIfWanted(hub, ref),
  };
}

async function pickFindings(hub: Hub, ref: RunRef | undefined, verb: Verb): Promise<Picked> {
  const marked = {
    what: 'with a finding to reopen',
    fits: (run: Run) => run.findings.some(({ state }) => state !== 'open'),
  };
  const { project, run } = await runFor(
    hub,
    ref,
    verb === 'Reopen' ? marked : offering('have-it-fixed', 'with open findings'),
  );
  const named = run.findings.filter(({ id }) => id === ref?.findingId);
  if (named.length > 0) return { project, run, findings: named };
  if (run.findings.length === 0) throw new CockpitError('not-found', 'This run has no findings. Pick another in Runs.');
  const rows = run.findings.map((finding) => ({
    value: finding,
    label: plain(`${finding.id}. ${oneLine(finding.title)}`),
    detail: plain([finding.severity, placeOf(finding), finding.ruling, finding.state].filter(Boolean).join(' · ')),
    picked: (verb === 'Fix' || verb === 'Send') && !isSettled(finding),
  }));
  return {
    project,
    run,
    findings: await pickSeveral(`${verb} which findings?`, `${triageProgress(run)}. Tick them, then press Enter`, rows),
  };
}
