// Which JSON fields a release's manual promises. Its fixtures hold no others.
import fs from 'node:fs';
import path from 'node:path';

export const manual = (build, page) => fs.readFileSync(path.join(build, 'docs', page), 'utf8');

const TOKEN = /interface (\w+)(?: extends (\w+))?|(\w+)\??:\s*([A-Z]\w*)?|[{}]/g;

/** Fields that a page names in its prose, and not in the interfaces of cli.md. */
const IN_PROSE = [
  ['reviews.md', ({ Run }) => Run, ['unread', 'joint']],
  ['queue.md', ({ QueueRun }) => QueueRun.slices, ['question', 'toAllow', 'checkout', 'tokens', 'milliseconds']],
];

/** Each documented type by its name, as a tree of field names. */
export function documentedTypes(build) {
  const source = /## JSON[\s\S]*?```ts\n([\s\S]*?)```/.exec(manual(build, 'cli.md'))[1].replace(/\/\/.*/g, '');
  const types = {};
  const named = (name) => (types[name] ??= {});
  const open = [];
  let latest;
  for (const [token, name, parent, field, type] of source.matchAll(TOKEN)) {
    if (name) latest = Object.setPrototypeOf(named(name), parent ? named(parent) : null);
    else if (field) latest = open.at(-1)[field] = type ? named(type) : {};
    else if (token === '{') open.push(latest);
    else open.pop();
  }
  for (const [page, holder, fields] of IN_PROSE.filter(([page]) => fs.existsSync(path.join(build, 'docs', page))))
    for (const field of fields) if (manual(build, page).includes(`\`${field}\``)) holder(types)[field] = {};
  return types;
}

function typeOf(types, [command, action], json) {
  if (json.error) return { error: { code: {}, message: {} } };
  if ('outcome' in json) return 'branch' in json ? types.QueueRun : types.Run;
  if (command === 'queue') return { land: types.Landing, discard: types.Discarding }[action] ?? {};
  return { check: types.Check, status: { check: types.Check } }[command] ?? {};
}

function only(type, value) {
  if (Array.isArray(value)) return value.map((each) => only(type, each));
  if (value === null || typeof value !== 'object') return value;
  const kept = Object.entries(value).filter(([field]) => type[field]);
  return Object.fromEntries(kept.map(([field, each]) => [field, only(type[field], each)]));
}

/** What the command with these arguments printed, without the fields that the manual does not list. */
export function documentedPart(types, args, json) {
  if (Array.isArray(json)) return json.map((each) => documentedPart(types, args, each));
  return only(typeOf(types, args, json), json);
}

/** A later build may word its sentences anew, and keep a checkout elsewhere. The surface holds that these fields exist. */
const FREE_TO_CHANGE = ['reason', 'detail', 'message', 'fix', 'checkout'];

export const factsOf = (json) =>
  JSON.parse(JSON.stringify(json, (field, value) => (FREE_TO_CHANGE.includes(field) ? undefined : value)));
