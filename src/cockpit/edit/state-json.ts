import type { Node } from 'jsonc-parser';
import { CockpitError } from '../../model/errors';
import type { Cockpit } from '../base/model';
import type { StateChange } from '../check/finding';
import { jsonReader } from '../read/json';
import { changeFile, type FileEdit } from './edit';
import { changedJson } from './json-layout';
import { lineEndOf } from './splice';

/** Each change replaces only its own characters. A JSON formatter would also reflow the lines around them. */
export async function changeState(cockpit: Cockpit, changes: StateChange[]): Promise<FileEdit[]> {
  return changeFile(cockpit.root, cockpit.state.file, await stateRewrite(cockpit, changes));
}

export async function stateRewrite(cockpit: Cockpit, changes: StateChange[]): Promise<(text: string) => string> {
  const readJson = await jsonReader();
  const apply = (text: string, [change, ...alike]: Run) => {
    const { root, fault } = readJson(text);
    if (fault || root?.type !== 'object') throw brokenState(cockpit);
    return applyChange(text, root, change, alike);
  };
  return (text) => {
    const changed = inRuns(changes).reduce(apply, text);
    return changed === text ? text : changedJson(cockpit.root, cockpit.state.file, text, changed);
  };
}

type Run = [StateChange, ...StateChange[]];

/** Changes that differ only in their item are made in one go, since each pass reads the whole file. */
function inRuns(changes: StateChange[]): Run[] {
  const kindOf = (change: StateChange) => JSON.stringify({ ...change, item: undefined });
  const runs: Run[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (
      last &&
      'item' in change &&
      !('first' in change) &&
      kindOf(last[0]) === kindOf(change) &&
      !('keepFirst' in change)
    )
      last.push(change);
    else runs.push([change]);
  }
  return runs;
}

/** With a broken state we would not even know which folders to write in. */
export function requireSoundState(cockpit: Cockpit): void {
  const written = ['sessions_dir', 'logs_dir', 'phases_queued', 'phases_backlog', 'phases_shipped'];
  const { sound, faulty, lines } = cockpit.state;
  if (!sound || faulty.some((key) => written.includes(key) && key in lines)) throw brokenState(cockpit);
}

function brokenState({ state, problems }: Cockpit): CockpitError {
  const problem = problems.find(({ file, minor }) => file === state.file && !minor);
  const cause = problem ? `:${problem.line}: ${problem.message} ${problem.fix}` : ' is not valid JSON.';
  return new CockpitError('unreadable', `${state.file}${cause}`, {
    next: problem ? problem.next : { action: 'check' },
  });
}

function applyChange(text: string, root: Node, change: StateChange, alike: StateChange[]): string {
  const key = 'set' in change ? change.set : 'addTo' in change ? change.addTo : change.removeFrom;
  const node = root.children?.find(({ children }) => children?.[0]?.value === key)?.children?.[1];
  const set = (value: unknown) =>
    node
      ? replace(text, node.offset, endOf(node), JSON.stringify(value))
      : insert(text, root, [`${JSON.stringify(key)}: ${JSON.stringify(value)}`]);
  if ('set' in change) return set(change.to);

  const items = node?.type === 'array' ? (node.children ?? []) : [];
  const named = new Set([change, ...alike].flatMap((each) => ('item' in each ? each.item : [])));
  const nameOf = (item: Node): string =>
    item.type === 'string' ? item.value.trim() : text.slice(item.offset, endOf(item));
  const isItem = (item: Node) => named.has(nameOf(item));
  if ('addTo' in change) {
    if (node?.type !== 'array') return set([...named]);
    for (const item of items) named.delete(nameOf(item));
    return named.size === 0
      ? text
      : insert(
          text,
          node,
          [...named].map((name) => JSON.stringify(name)),
          change.first,
        );
  }
  const doomed = new Set(items.filter(isItem).slice(change.keepFirst ? 1 : 0));
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last || doomed.size === 0) return text;
  if (doomed.size === items.length) return set([]);
  const kept = items.flatMap((item, at) => (doomed.has(item) ? [] : { item, previous: items[at - 1] }));
  const parts = kept.map(({ item, previous }, at) =>
    text.slice(at > 0 && previous ? endOf(previous) : item.offset, endOf(item)),
  );
  return replace(text, first.offset, endOf(last), parts.join(''));
}

/** A new entry is spaced like its neighbours. */
function insert(text: string, parent: Node, entries: string[], atStart = false): string {
  const children = parent.children ?? [];
  const [first, last] = [children[0], children.at(-1)];
  if (!first || !last) {
    const indent = /[\r\n]([ \t]+)"/.exec(text)?.[1];
    const end = lineEndOf(text);
    const entry = entries.join(indent ? `,${end}${indent}${indent}` : ', ');
    return replace(
      text,
      parent.offset + 1,
      endOf(parent) - 1,
      indent ? `${end}${indent}${indent}${entry}${end}${indent}` : entry,
    );
  }
  const space = text.slice(text.slice(0, last.offset).trimEnd().length, last.offset) || (first === last ? ' ' : '');
  const entry = entries.join(`,${space}`);
  if (atStart) return replace(text, first.offset, first.offset, `${entry},${space}`);
  return replace(text, endOf(last), endOf(last), `,${space}${entry}`);
}

function replace(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
