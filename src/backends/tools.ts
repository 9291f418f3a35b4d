import type { AgentEvent, ToolAction } from '../model/agent';
import type { LineRange } from '../model/subject';
import { fieldsOf, stringOf } from '../model/unknown';

/** A CLI's tool names, by what they do. Any other tool is `other`. */
export type ToolNames = Partial<Record<ToolAction, string[]>>;

const ACTIONS: ToolAction[] = ['read', 'search', 'run', 'write', 'web'];
const PATH_KEYS = ['file_path', 'filePath', 'target_file', 'notebook_path', 'path', 'AbsolutePath', 'TargetFile'];
const DETAIL_KEYS = ['command', 'CommandLine', 'pattern', 'query', 'Query', 'url', 'Url', 'prompt'];
const FOLDER_KEYS = ['dir_path', 'directory_path', 'target_directory', 'DirectoryPath'];
const PATCH_KEYS = ['patchText', 'patch', 'input'];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function toolStart(names: ToolNames, id: unknown, name: unknown, input: unknown): AgentEvent {
  const tool = stringOf(name) ?? 'tool';
  const action = ACTIONS.find((each) => names[each]?.includes(tool)) ?? 'other';
  const paths = action === 'read' || action === 'write' ? pathsIn(input) : [];
  const subject = paths.join(', ') || firstString(input, [...DETAIL_KEYS, ...PATH_KEYS, ...FOLDER_KEYS]);
  const detail = action === 'other' && subject ? `${tool} ${subject}` : (subject ?? tool);
  return { type: 'tool', id: stringOf(id) ?? '', action, detail, paths };
}

export function toolEnd(id: unknown, ok: boolean, output?: unknown, lines?: LineRange): AgentEvent {
  return { type: 'tool-end', id: stringOf(id) ?? '', ok, output: stringOf(output), lines };
}

/** For a CLI whose events show a whole result, of which the model is given only the two ends. */
export function endsOf(output: unknown, mostBytes: number): string | undefined {
  const text = stringOf(output);
  if (text === undefined || Buffer.byteLength(text) <= mostBytes) return text;
  const bytes = Buffer.from(text);
  return `${bytes.subarray(0, mostBytes / 2)}…\n…${bytes.subarray(-mostBytes / 2)}`;
}

function pathsIn(input: unknown): string[] {
  const path = firstString(input, PATH_KEYS);
  if (path) return [path];
  const patch = stringOf(input) ?? firstString(input, PATCH_KEYS) ?? '';
  return [...patch.matchAll(PATCHED_FILE)].map(([, file = '']) => file.trim());
}

function firstString(input: unknown, keys: string[]): string | undefined {
  return keys.map((key) => stringOf(fieldsOf(input)[key])).find(Boolean);
}
