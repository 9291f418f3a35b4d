import type { RunStore } from '../runs/store';

/** The runs of a slice's turns, from this one back to the first. */
export function turnsUpTo(store: RunStore, last?: string): string[] {
  const turns = new Set<string>();
  for (let id = last; id && !turns.has(id); id = store.tryRead(id)?.continues) turns.add(id);
  return [...turns];
}
