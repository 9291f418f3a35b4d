import { readRun } from '../../history/read-run';
import { applyProofs, planApply } from '../../jobs/apply';
import { deferFindings, markFindings } from '../../jobs/findings';
import { prepareFix } from '../../jobs/fix';
import { chooseJudge, prepareJudge, ruleOnFinding } from '../../jobs/judge';
import { prepareProof } from '../../jobs/prove-findings';
import { prepareReply } from '../../jobs/reply';
import { JUDGE } from '../../jobs/setup/choose-judge';
import type { Visit } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import type { FindingState } from '../../model/finding';
import { parseLocation } from '../../verdict/citations/check';
import { findingView } from '../../verdict/show/finding-view';
import { publicRun } from '../../verdict/show/json';
import { type Call, EXIT } from '../shell/command';
import { agentOptions, askedOptions, contextOf, gateOptions, writerOptions } from './options';
import { printRun } from './print-run';
import { type RunAction, startsJob } from './run-action';

const RULINGS = ['agree', 'disagree', 'unsure'] as const;

export const FINDING_ACTIONS: Record<string, RunAction> = {
  judge: startsJob(async (call, context, id) => {
    const named = call.value('judge') ?? call.value('backend');
    const backend =
      named === JUDGE.author ? context.store.read(id).author : (named ?? (await chooseJudge(context, id)));
    if (backend === undefined)
      throw new CockpitError(
        'usage',
        `The author of the code in run ${id} is not known. Name a backend with --judge ID.`,
      );
    return prepareJudge(context, id, backend);
  }),
  async rule(call, context, id, [findingId, word]) {
    const ruling = RULINGS.find((each) => each === word);
    const [reason, at] = [call.value('reason'), call.value('at')];
    const place = at === undefined ? {} : parseLocation(at);
    if (!findingId || !ruling || !reason || !place) {
      throw new CockpitError(
        'usage',
        `Write it as: cockpit runs rule ${id} FINDING agree|disagree|unsure --reason TEXT [--at FILE:LINE --quote TEXT]`,
      );
    }
    await ruleOnFinding(context, id, context.caller ?? 'You', {
      findingId,
      ruling,
      reason,
      ...place,
      quote: call.value('quote'),
    });
    return printFindings(call, context, id, [findingId]);
  },
  accept: marking('accepted'),
  dismiss: marking('dismissed'),
  reopen: marking('open'),
  defer: marking('deferred'),
  reply: startsJob((call, context, id, [findingId = '']) =>
    prepareReply(context, id, findingId, call.value('question') ?? ''),
  ),
  prove: startsJob((call, context, id, findingIds) =>
    prepareProof(context, id, findingIds, {
      ...agentOptions(call),
      ...askedOptions(call),
      ...gateOptions(call),
      allowUnconfined: call.flag('allow-unconfined'),
    }),
  ),
  async apply(call, context, id, findingIds) {
    if (!context.dryRun) return printRun(call, await readRun(context, await applyProofs(context, id, findingIds)));
    const files = [...(await planApply(context, id, findingIds)).files.keys()];
    if (call.format === 'json') call.printJson({ version: 1, dryRun: true, files });
    else call.print(['Applying would change these files:', ...files].join('\n  '));
    return EXIT.ok;
  },
  fix: startsJob((call, context, id, findingIds) => prepareFix(context, id, findingIds, writerOptions(call, context))),
};

function marking(state: FindingState): RunAction {
  return async (call, context, id, findingIds) => {
    if (findingIds.length === 0)
      throw new CockpitError(
        'usage',
        `Name the finding by its number, after the run. "cockpit runs show ${id}" lists them.`,
      );
    if (state === 'deferred') await deferFindings(await contextOf(call), id, findingIds);
    else await markFindings(context, id, findingIds, state, call.value('reason'));
    return printFindings(call, context, id, findingIds);
  };
}

async function printFindings(call: Call, context: Visit, id: string, findingIds: string[]): Promise<number> {
  const run = await readRun(context, id);
  if (call.format === 'json') call.printJson(publicRun(run));
  else {
    for (const finding of run.findings.filter((each) => findingIds.includes(each.id))) {
      const { tags, judgement } = findingView(finding, run);
      call.print([`${finding.id} ${finding.title}: ${tags.join(', ')}`, judgement].filter(Boolean).join('\n'));
    }
    call.print(`${run.recommendation?.toUpperCase() ?? ''}  ${run.reason}`);
  }
  return EXIT.ok;
}
