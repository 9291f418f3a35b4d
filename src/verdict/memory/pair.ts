/** Pairs each item with at most one of the others, likest first. A likeness of 0 pairs nothing. */
export function pairUp<A, B>(items: A[], others: B[], likeness: (item: A, other: B) => number): Map<A, B> {
  const candidates = items
    .flatMap((item) =>
      others.map((other) => ({ item, other, score: likeness(item, other) })).filter(({ score }) => score > 0),
    )
    .sort((a, b) => b.score - a.score);
  const pairs = new Map<A, B>();
  const taken = new Set<B>();
  for (const { item, other } of candidates) {
    if (pairs.has(item) || taken.has(other)) continue;
    pairs.set(item, other);
    taken.add(other);
  }
  return pairs;
}
