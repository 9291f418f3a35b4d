import { linesToTest } from '../brief/missed-lines';
import { savedText } from '../history/code-now';
import { readRun } from '../history/read-run';
import { CockpitError } from '../model/errors';
import { placeOf } from '../model/finding';
import type { LinePlace, Mutant } from '../model/mutant';
import { isMissed } from '../model/mutant';
import { someOf } from '../model/text';
import { lineNow } from '../verdict/memory/missed-lines';
import { openWritableSession } from './implement';
import { gatesAsIn } from './prove';
import { prepareAnswer } from './queue/answer';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';
import { prepareJob } from './setup/prepare';
import { typedSlice, withConstraints } from './slice/slice';
import type { ImplementRequest } from './slice/writer';
import { auditAfter, settleWriter } from './slice/writer';
import { promptGates } from './verify';

const MOST_NAMED = 30;

/** Has a writer test lines that a run found missed, by default all of them. They are then broken again. */
export async function prepareTestLines(
  context: Context,
  runId: string,
  places: LinePlace[],
  request: ImplementRequest,
): Promise<PreparedJob> {
  const run = await readRun(context, runId);
  const all = run.mutants?.filter(isMissed) ?? [];
  const isAt = (place: LinePlace) => (mutant: Mutant) => placeOf(mutant) === placeOf(place);
  const stranger = places.find((place) => !all.some(isAt(place)));
  if (stranger || all.length === 0)
    throw new CockpitError(
      'usage',
      stranger
        ? `Run ${runId} does not list ${placeOf(stranger)} as a line that the tests miss.`
        : `Run ${runId} found no line that the tests miss.`,
      { next: { action: 'show-run', run: runId } },
    );
  const picked = places.length > 0 ? all.filter((mutant) => places.some((place) => isAt(place)(mutant))) : all;
  if (run.waitsAs) return prepareAnswer(context, runId, request, { news: [linesToTest(picked)] });

  return prepareJob(context, async () => {
    const missed = picked.flatMap((mutant) => {
      const line = lineNow(mutant, savedText(context.root, mutant.file)?.split('\n') ?? []);
      return line === undefined ? [] : { ...mutant, line };
    });
    if (missed.length === 0)
      throw new CockpitError(
        'refused',
        `The code at ${someOf(picked.map(placeOf))} has changed since we found that the tests miss it. Try the tests again on the code as it is now.`,
      );
    const session = await openWritableSession(context);
    const slice = {
      ...typedSlice(`Add tests for ${someOf(missed.map(placeOf), MOST_NAMED)}, and nothing else.`),
      title: `test ${someOf(missed.map(placeOf), 2)}`,
      tried: [linesToTest(missed)],
      paths: [...new Set(missed.map(({ file }) => file))],
      gates: promptGates(context, session),
    };
    const settled = { ...request, gates: gatesAsIn(context, runId, request), role: 'implement' as const };
    const { writing, facts } = await settleWriter(context, session, withConstraints(slice, session), settled);
    return {
      plan: {
        ...writing,
        experiments: { ...writing.experiments, lines: missed.map(({ file, line }) => ({ file, line })) },
        followUp: await auditAfter(context, session, slice, writing.task.agent, request.judge),
        rounds: request.rounds ?? context.config.settings.rounds,
      },
      facts,
    };
  });
}
