// What a build offers to scripts, keybindings and agents, as a list of facts. A later build may only add to it.
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../support/until.mjs';
import { builds, CODE, done, HITS_LIMIT, RACE, reviews, TIMER } from './agents.mjs';
import { STATE } from './world.mjs';

const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Each value that holds no other, by its path. */
export function leaves(value, at = []) {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return entries.length > 0 ? entries.flatMap(([key, each]) => leaves(each, [...at, key])) : [[at.join('.'), value]];
}

/** The path and type of every field, with all the items of a list under one path. */
function fields(value, at = '') {
  if (Array.isArray(value)) return [`${at}: list`, ...value.flatMap((each) => fields(each, `${at}[]`))];
  if (value === null || typeof value !== 'object') return [`${at}: ${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, each]) => fields(each, `${at}.${key}`));
}

export function manifestFacts(build) {
  const { name, bin, contributes } = JSON.parse(fs.readFileSync(path.join(build, 'package.json'), 'utf8'));
  const { commands, configuration, keybindings, views, viewsContainers, languageModelTools } = contributes;
  const settings = [configuration].flat().flatMap(({ properties }) => Object.entries(properties));
  return [
    `package ${name}`,
    ...Object.keys(bin).map((program) => `program ${program}`),
    ...commands.map(({ command }) => `command ${command}`),
    ...settings.map(([id, setting]) => `setting ${id}: ${setting.type} = ${JSON.stringify(setting.default)}`),
    ...keybindings.map(({ command, key, mac }) => `key ${key} (${mac}): ${command}`),
    ...Object.values({ ...views, ...viewsContainers }).flatMap((list) => list.map(({ id }) => `view ${id}`)),
    ...languageModelTools.flatMap(({ name: tool, toolReferenceName, inputSchema }) => [
      `tool ${tool} as #${toolReferenceName}, requiring [${inputSchema?.required ?? ''}]`,
      ...Object.entries(inputSchema?.properties ?? {}).map(
        ([input, { type }]) => `tool ${tool} takes ${input}: ${type}`,
      ),
    ]),
  ];
}

export async function helpFacts({ run }) {
  const facts = [];
  for (const command of matches((await run(['--help'])).stdout, /^ {2}([a-z-]+) /gm)) {
    const { stdout } = await run([command, '--help']);
    facts.push(command);
    for (const [, flag, value] of stdout.matchAll(/^ {2}(--[a-z-]+)(?: (\S+))?/gm)) {
      const words = value?.split('|').map((word) => (/^[A-Z.:]+$/.test(word) ? 'VALUE' : word));
      facts.push(...(words?.map((word) => `${command} ${flag} ${word}`) ?? [`${command} ${flag}`]));
    }
    const actions = command === 'runs' ? matches(stdout, /^ {2}([a-z][a-z |-]*) RUN/gm) : [];
    facts.push(...actions.flatMap((line) => line.split(' | ')).map((action) => `runs ${action}`));
  }
  return facts;
}

const manual = (build, page) => fs.readFileSync(path.join(build, 'docs', page), 'utf8');

export const documentedErrorCodes = (build) =>
  matches(/The error codes are[\s\S]*?\n\n/.exec(manual(build, 'cli.md'))[0], /`([a-z-]+)`/g);

export const documentedSettings = (build) =>
  matches(/## Settings under[\s\S]*?\n## /.exec(manual(build, 'configuration.md'))[0], /^\| `(\w+)`/gm);

/** A build knows a setting if it refuses a value that suits none. */
export async function knownSettings({ run, write }, keys) {
  const known = [];
  for (const key of keys) {
    write({ 'home/probe.toml': `[cockpit]\n${key} = [[1]]\n` });
    const { stdout } = await run(['review', '--json'], { env: { HARNESS_SUBAGENT_CONFIG: '../home/probe.toml' } });
    const { error } = JSON.parse(stdout);
    if (error?.code === 'config' && error.message.includes(key)) known.push(key);
  }
  return known;
}

/** Goes through a session in a new project, and gives each command's exit code, error code and JSON fields. */
export async function answers(user) {
  const all = {};
  const ask = async (line, options, label = line) => {
    const { exit, stdout, stderr } = await user.run([...line.split(' '), '--json'], options);
    if (!stdout) throw new Error(`cockpit ${label} printed no JSON: ${stderr}`);
    const printed = JSON.parse(stdout);
    const error = printed.error ? [`error ${printed.error.code}`] : [];
    all[label] = [...new Set([`exit ${exit}`, ...error, ...fields(printed)])];
    return printed;
  };
  const when = (label, line, options) => ask(line, options, `${line} (${label})`);

  await when('no cockpit', 'status');
  await when('no change', 'review');
  await when('no repository', 'implement Raise --yes', { cwd: 'tmp' });
  await ask('review --no-such-flag');
  await ask('runs show missing');
  await ask('init --dry-run');
  await ask('init --yes');
  user.git('add', '-A');
  user.git('commit', '-q', '-m', 'Add the cockpit');
  for (const line of [
    'status',
    'open',
    'check',
    'rules',
    'doctor',
    'install-skill --dry-run',
    'install-hook --dry-run',
  ])
    await ask(line);
  await ask('new prompt refunds --dry-run');

  user.write({ 'shop/src/a.js': CODE, 'home/broken.toml': '[defaults', 'home/file': '' });
  await when('broken config', 'review', { env: { HARNESS_SUBAGENT_CONFIG: user.at('home/broken.toml') } });
  await when('inside a run', 'review', { env: { HARNESS_SUBAGENT_RUN: '1' } });
  await when('in a sandbox', 'review', { env: { CODEX_SANDBOX_NETWORK_DISABLED: '1' } });
  await when('state in a file', 'review', { env: { XDG_STATE_HOME: user.at('home/file') } });
  await ask('review --backend self');
  await ask('review --backend grok');
  await ask('role research --question Why');
  await ask('review --dry-run');
  user.script('codex', HITS_LIMIT.codex, reviews(RACE, TIMER));
  await when('at a limit', 'review');
  const review = await ask('runs resume last --yes');
  await when('finished', 'runs resume last');
  user.script('claude', [done('RULINGS\n- Finding 1: agree\n  Reason: It is so.')]);
  await ask('runs judge last --judge claude');
  for (const action of ['show last', 'follow last', 'accept last 1', 'dismiss last 2 --reason No', 'reopen last 2'])
    await ask(`runs ${action}`);
  await ask('runs rule last 1 agree --reason Yes');
  await ask('runs defer last 2 --yes');
  user.script('codex', [done('ANSWER\nBecause.')]);
  await ask('runs reply last 1 --question Why');
  user.script('claude', [done('ANSWER\nBecause.')], builds());
  await ask('role research --question Why --backend claude');
  await ask('implement Raise --gate true --yes');
  await ask('runs undo last --dry-run');
  await ask('runs undo last --yes');
  // A finding is gone only if it was open, its code has changed, and the reviewer says that it is fixed.
  await user.json(['runs', 'reopen', review.id, '2']);
  user.write({ 'shop/src/a.js': CODE.replace('startTimer', 'startOnce') });
  user.script('codex', reviews(`${RACE}\n\n$ALL_FIXED`), reviews(RACE));
  await ask(`runs again ${review.id}`, {}, 'runs again RUN');
  await ask('audit --gate true');
  user.script('claude', builds(`${CODE}release();\n`));
  await ask('runs fix last 1 --gate true --yes');
  await ask('loop Raise --skip practices --skip implement --skip validate --gate true --yes');
  await ask('verify --gate false');
  await ask('runs');
  await ask('scorecard');
  await ask('close --draft');
  await ask('close --yes');
  await when('declined', 'close --override Known', { answers: ['n'] });
  await ask('close --override Known --dry-run');
  await ask('close --override Known --yes');
  await when('closed already', 'close --yes');

  user.script('claude', [{ write: 'src/begun.js', content: '' }, { hang: true }]);
  const detach = 'implement Raise --gate true --yes --detach';
  const { id } = await ask(detach);
  // Its other fields depend on how far the run has got.
  all[detach] = all[detach].filter((fact) => /^exit|^\.(version|id|role|outcome):/.test(fact));
  await until(() => fs.existsSync(user.at('shop/src/begun.js')), 'the first edit');
  await when('beside a writer', 'implement Lower --gate true --yes');
  await ask('runs cancel last');
  const record = fs.readdirSync(user.at(STATE), { recursive: true }).find((name) => name.endsWith(`${id}/run.json`));
  user.write({ [`${STATE}/${record}`]: '{', 'shop/cockpit/state.json': '{' });
  await when('damaged record', 'runs show last');
  await when('damaged record', 'runs resume last');
  await when('damaged state', 'check');
  return all;
}
