// Version 2 of plan.json spelled an attempt and a queue out as trees of steps. Each is read as the data that it is today.

import { type Fields, fieldsOf, listOf } from '../../model/unknown';

function nodesIn(tree: unknown): Fields[] {
  const node = fieldsOf(tree);
  return [node, ...(node.step ? [node.step] : listOf(node.steps)).flatMap(nodesIn)];
}

/** What is no such tree comes back as it was, for the schema to judge. */
export function fromVersion2(tree: unknown): unknown {
  const node = fieldsOf(tree);
  const [first = {}, second = {}] = listOf(node.steps).map(fieldsOf);
  if (node.kind === 'rounds') return { ...fieldsOf(fromVersion2(node.step)), rounds: node.most };
  if (node.kind === 'in-checkout') return { ...node, kind: 'trial', gates: fieldsOf(node.step).gates };
  if (first.kind === 'write') return attemptOf(first, nodesIn(node));
  if (first.kind === 'open-branch') {
    const slices = listOf(second.slices).map((each) => ({
      ...fieldsOf(each),
      attempt: fromVersion2(fieldsOf(each).step),
    }));
    return { ...second, kind: 'queue', slices, opening: { ...first, check: fromVersion2(first.check) } };
  }
  if (node.steps) return { ...node, steps: listOf(node.steps).map(fromVersion2) };
  return node.step ? { ...node, step: fromVersion2(node.step) } : tree;
}

function attemptOf(write: Fields, nodes: Fields[]): Fields {
  const named = (kind: string) => nodes.filter((node) => node.kind === kind);
  const [due] = named('review-due');
  const [audit = {}, always] = named('read');
  const tasks = listOf(audit.tasks).map(fieldsOf);
  const followUp = due && {
    ...due,
    reviewers: tasks.map(({ agent }) => agent),
    // With no reviewer the tree kept no brief, and none is sent.
    brief: (tasks[0] ?? fieldsOf(write.task)).brief,
    judge: audit.sharedWith,
    template: audit.template,
    withGates: named('together').length > 0,
    otherwise: listOf(always?.tasks)[0],
  };
  return { ...write, kind: 'attempt', gates: named('gates')[0]?.gates, experiments: named('experiments')[0], followUp };
}
