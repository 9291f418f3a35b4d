import type { Prompt } from '../base/model';
import type { Slice } from '../base/queue';

type Needs = Map<Prompt, Prompt[]>;

/**
 * Without `depends_on`, a slice needs the one that its `next_after` names, so writing an order there would make up a
 * need or drop one. Gives the `depends_on` that keeps each such slice as it was. One chain may be reordered freely, and
 * the prompts that are `joining` need the one ahead of them.
 */
export function keptNeeds(order: Slice[], joining: string[]): Needs {
  const before: Needs = new Map(order.map(({ prompt, needs }) => [prompt, needs]));
  const after: Needs = new Map();
  const kept: Needs = new Map();
  for (const [at, { prompt, follows, needs }] of order.entries()) {
    const ahead = order[at - 1]?.prompt;
    const nearestAhead = () => [...allNeeds(before, prompt)].filter((need) => after.has(need)).slice(0, 1);
    if (prompt.keepsOldOrder && needs.some((need) => !after.has(need))) kept.set(prompt, nearestAhead());
    else if (!prompt.dependsOn && ahead && follows !== ahead && !joining.includes(prompt.file)) {
      const [nearest] = nearestAhead();
      const inOneChain = allNeeds(before, prompt).has(ahead) || allNeeds(before, ahead).has(prompt);
      const losesNothing = !nearest || nearest === ahead || allNeeds(after, ahead).has(nearest);
      if (!inOneChain || !losesNothing) kept.set(prompt, nearest ? [nearest] : []);
    }
    after.set(prompt, kept.get(prompt) ?? (prompt.dependsOn ? needs : ahead ? [ahead] : []));
  }
  return kept;
}

/** The nearest first. */
function allNeeds(needs: Needs, prompt: Prompt): Set<Prompt> {
  const found = new Set(needs.get(prompt));
  for (const each of found) for (const need of needs.get(each) ?? []) found.add(need);
  return found;
}
