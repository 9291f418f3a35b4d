import { openPullRequest, pullRequestText } from '../../jobs/pull-request/open';
import { CockpitError } from '../../model/errors';
import { contextOf } from '../jobs/options';
import type { Handler } from '../shell/command';
import { EXIT } from '../shell/command';
import { say } from '../shell/say';
import { showProgress } from './progress';

export const pullRequest: Handler = async (call) => {
  const [, run, extra] = call.args;
  if (extra !== undefined) throw new CockpitError('usage', '"queue pr" takes one run.');
  const context = await contextOf(call);
  const since = Date.now();
  const request = await openPullRequest(context, {
    run,
    branch: call.value('branch'),
    remote: call.value('remote'),
    onAgreed: call.flag('yes') ? call.note : undefined,
    followGates: (id) => showProgress(context, id, since),
  });
  const isToCopy = request.result === 'pushed' || request.result === 'ready';
  say(call, request, [pullRequestText(request), ...(isToCopy ? [request.title, request.body] : [])].join('\n\n'));
  return EXIT.ok;
};
