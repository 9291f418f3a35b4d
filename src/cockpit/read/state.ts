import type { Node } from 'jsonc-parser';
import { lineFinder } from '../../model/lines';
import type { Item, Problem, State } from '../base/model';
import { DEFAULT_LOGS_DIR, DEFAULT_SESSIONS_DIR, leavesProject, tidyPath } from '../base/names';
import { parseFile, type Reading } from './files';
import { type JsonTree, jsonReader } from './json';

const REQUIRED = ['updated_at', 'last_session_id', 'last_commit', 'current_phase', 'phases_shipped'];
const REQUIRED_OR_NULL = ['next_phase', 'next_prompt'];

export async function readState(reading: Reading, folder: string): Promise<State> {
  const file = `${folder}/state.json`;
  const [readJson] = await Promise.all([jsonReader(), reading.source.fetch([file])]);
  const state = parseFile(reading, file, function parseState(text, _, problems) {
    return stateOf(readJson(text), { text, file, root: reading.root, problems });
  });
  if (reading.missing.includes(file)) {
    reading.problems.push({
      kind: 'syntax',
      file,
      line: 1,
      message: 'state.json is missing.',
      fix: 'Restore it from git.',
      next: { action: 'create-cockpit' },
    });
  }
  const sound = reading.problems.every(({ kind }) => kind === 'shape');
  return { ...(state ?? stateOf({}, { text: '', file, root: reading.root, problems: [] })), sound };
}

interface Context {
  text: string;
  file: string;
  root: string;
  problems: Problem[];
}

function stateOf(tree: JsonTree, { text, file, root, problems }: Context): Omit<State, 'sound'> {
  const lineOf = lineFinder(text);
  const { nodes, fault } = topLevel(tree, lineOf);
  if (fault) {
    const message = `state.json is not valid: ${fault.cause}.`;
    const fix = 'Correct the JSON on this line.';
    problems.push({
      kind: 'syntax',
      file,
      line: lineOf(fault.offset),
      message,
      fix,
      trailingComma: fault.trailingComma,
    });
  }
  const faulty = new Set<string>();
  const report = (key: string, node: Node | undefined, complaint: string, fix: string, minor = false) => {
    if (fault || faulty.has(key)) return;
    if (!minor) faulty.add(key);
    problems.push({
      kind: 'shape',
      file,
      line: lineOf(node?.offset ?? 0),
      message: `"${key}" ${complaint}.`,
      fix,
      minor,
    });
  };
  const present = (key: string) => (nodes.get(key)?.type === 'null' ? undefined : nodes.get(key));
  const itemOf = (key: string, node: Node): Item | undefined => {
    const line = lineOf(node.offset);
    if (node.type === 'string') return { file, line, text: String(node.value).trim() };
    // An id made of digits is plain enough, and is taken as written.
    if (node.type === 'number') return { file, line, text: text.slice(node.offset, node.offset + node.length) };
    report(
      key,
      node,
      `holds ${node.type === 'array' ? 'a list' : `a JSON ${node.type}`} where text belongs`,
      'Write it as a quoted string.',
    );
    return undefined;
  };
  const item = (key: string) => {
    const node = present(key);
    if (node?.type === 'number') report(key, node, 'is a number', 'Put it in quotes, so that no tool rounds it.', true);
    return node && itemOf(key, node);
  };
  const list = (key: string) => {
    const node = present(key);
    if (node?.type === 'array')
      return (node.children ?? []).map((child) => itemOf(key, child)).filter((each) => each !== undefined);
    if (node) report(key, node, 'is not a list', 'Write it as ["first", "second"].');
    return undefined;
  };
  const ownFolder = (key: string, usual: string) => {
    const path = tidyPath(root, item(key)?.text || usual);
    if (path !== '.' && !leavesProject(path)) return path;
    report(key, nodes.get(key), 'is not a folder inside the project', `Name one, such as "${usual}".`);
    return usual;
  };
  for (const key of [...REQUIRED, ...REQUIRED_OR_NULL]) {
    if (present(key) || (nodes.has(key) && REQUIRED_OR_NULL.includes(key))) continue;
    report(key, nodes.get(key), nodes.has(key) ? 'is null' : 'is missing', `Give "${key}" a value in state.json.`);
  }
  const migrationsDir = item('migrations_dir')?.text;
  return {
    file,
    lines: Object.fromEntries([...nodes].map(([key, node]) => [key, lineOf(node.offset)])),
    updatedAt: item('updated_at'),
    lastSessionId: item('last_session_id'),
    lastCommit: item('last_commit'),
    currentPhase: item('current_phase'),
    nextPhase: item('next_phase'),
    nextPrompt: item('next_prompt'),
    launchDate: item('launch_target_date') ?? item('launch_date'),
    migrationsDir: migrationsDir ? tidyPath(root, migrationsDir) : undefined,
    migrationsApplied: list('migrations_applied'),
    shipped: list('phases_shipped') ?? [],
    queued: list('phases_queued') ?? [],
    backlog: list('phases_backlog') ?? [],
    sessionsDir: ownFolder('sessions_dir', DEFAULT_SESSIONS_DIR),
    logsDir: ownFolder('logs_dir', DEFAULT_LOGS_DIR),
    faulty: [...faulty],
  };
}

function topLevel(
  { root, fault }: JsonTree,
  lineOf: (offset: number) => number,
): { nodes: Map<string, Node>; fault: JsonTree['fault'] } {
  const nodes = new Map<string, Node>();
  if (root?.type !== 'object') return { nodes, fault: fault ?? { offset: 0, cause: 'it must hold one JSON object' } };
  let twice: JsonTree['fault'];
  for (const [key, value] of (root.children ?? []).map(({ children }) => children ?? [])) {
    if (!key || !value) continue;
    const earlier = nodes.get(key.value);
    if (!earlier) nodes.set(key.value, value);
    else twice ??= { offset: key.offset, cause: `"${key.value}" is also set on line ${lineOf(earlier.offset)}` };
  }
  return { nodes, fault: fault ?? twice };
}
