// Steps one after another, and side by side.

import type { Known, Result, StepScope } from './scope';

export type Act = (scope: StepScope) => Promise<Result>;

/** Each is given what those before it have established. A halt ends this sequence, and no other. */
export async function inOrder(scope: StepScope, acts: (Act | undefined)[]): Promise<Result> {
  let sofar: Result = {};
  for (const act of acts.flatMap((each) => each ?? [])) {
    const { halted, ...result } = await act({ ...scope, known: combined(scope.known, sofar) });
    sofar = combined(sofar, result);
    if (halted) break;
  }
  return sofar;
}

/** Waits for all, so that nothing is left running behind one that throws. */
export async function atOnce(scope: StepScope, acts: Act[]): Promise<Result> {
  const running = acts.map((act) => act(scope));
  await Promise.allSettled(running);
  return (await Promise.all(running)).reduce(combined, {});
}

function combined(earlier: Result, later: Result): Known {
  const kept = earlier.checks?.filter(({ name }) => !later.replaces?.includes(name)) ?? [];
  return { ...earlier, ...later, checks: [...kept, ...(later.checks ?? [])] };
}
