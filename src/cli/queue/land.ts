import { wordedCheck } from '../../cockpit/check/finding';
import { landQueue } from '../../jobs/landing/land';
import { type Landing, offersRound, outcomeText, wentWell } from '../../jobs/landing/landing';
import { prepareLandingRound } from '../../jobs/queue/landing-round';
import { CockpitError } from '../../model/errors';
import { checkText } from '../cockpit/check';
import { launch } from '../jobs/launch';
import { contextOf } from '../jobs/options';
import { type Call, EXIT, type Handler } from '../shell/command';
import { say } from '../shell/say';
import { showProgress } from './progress';

export const land: Handler = async (call) => {
  const [, run, extra] = call.args;
  if (extra !== undefined)
    throw new CockpitError('usage', `"queue land" takes one run. To stop at a slice, pass --through ${extra}.`);
  const through = call.value('through');
  if (through?.trim() === '') throw new CockpitError('usage', "--through needs a prompt's name or path.");
  const context = await contextOf(call);
  const since = Date.now();
  const followGates = (id: string) => {
    call.note(`Running the gates on the result, as run ${id}.`);
    return showProgress(context, id, since);
  };
  const onAgreed = call.flag('yes') ? call.note : undefined;
  const landing = await landQueue(context, {
    run,
    through,
    newBranch: call.value('branch'),
    here: call.flag('here'),
    onAgreed,
    followGates,
  });
  if (offersRound(landing) && !context.dryRun && (await wantsRound(call, landing)))
    return launch(call, context, await prepareLandingRound(context, landing.run));
  const check = landing.check && wordedCheck(landing.check, 'terminal');
  const next = nextCommands(landing, through !== undefined, !context.store.read(landing.run).endedAt);
  const lines = [
    outcomeText(landing),
    ...(landing.result === 'already-landed' ? landing.notes : []),
    check && checkText(check),
    landing.afterCloseFailure,
    ...next.map((command, at) => `${(at === 0 ? 'Next' : '').padEnd(9)}${command}`),
  ];
  say(call, { ...landing, check, next }, lines.filter(Boolean).join('\n'));
  return wentWell(landing) ? EXIT.ok : EXIT.attention;
};

/** A round costs tokens, so --yes alone never starts one. */
async function wantsRound(call: Call, landing: Landing): Promise<boolean> {
  const title = outcomeText(landing);
  if (call.flag('round')) call.note(title);
  if (call.flag('round') || !call.ask.interactive) return call.flag('round');
  const detail = `The slices are put on top of ${landing.into}. A slice that conflicts or fails a gate goes back to its writer, and is then checked and reviewed again.`;
  return call.ask.confirm({ title, detail, action: 'Have the writer fix it' });
}

/** What a whole landing leaves behind was sent back, and cannot land yet. A round needs a queue that has ended. */
function nextCommands(landing: Landing, isPartial: boolean, isRunning: boolean): string[] {
  const { run, result, gatesRun, left } = landing;
  const rest = `cockpit ${isPartial ? 'queue land' : 'runs show'} ${run}`;
  if (landing.without) return [`cockpit runs show ${run}`];
  if (!offersRound(landing)) return left.length > 0 && result !== 'ready' && wentWell(landing) ? [rest] : [];
  return [
    ...(isRunning ? [`cockpit runs follow ${run}`] : []),
    `cockpit queue land ${run} --round`,
    ...(gatesRun ? [`cockpit runs show ${gatesRun}`] : []),
  ];
}
