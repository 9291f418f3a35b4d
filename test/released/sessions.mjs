// Sessions at the command line, which between them give every documented kind of answer.
import fs from 'node:fs';
import { done } from '../support/reports.mjs';
import { until } from '../support/until.mjs';
import { builds, CODE, HITS_LIMIT, RACE, reviews, TIMER } from './agents.mjs';
import { addCockpit, addPackages, commit } from './scenes.mjs';
import {
  APPROVES,
  ASKS,
  bulk,
  delivers,
  FEE,
  FINDS_BULK,
  inFolder,
  PROVES_BULK,
  planOf,
  REFUND,
  TAX,
  TIP,
  writes,
} from './shop.mjs';
import { STATE } from './world.mjs';

export const SESSIONS = { jobs, queue, proof };

/** The path and type of every field, with all the items of a list under one path. */
function fields(value, at = '') {
  if (Array.isArray(value)) return [`${at}: list`, ...value.flatMap((each) => fields(each, `${at}[]`))];
  if (value === null || typeof value !== 'object') return [`${at}: ${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, each]) => fields(each, `${at}.${key}`));
}

/** Goes through a session in a new project, and gives each command's exit code, error code and the fields of its `part`. */
export async function answersIn(session, user, part = (_, json) => json) {
  const all = {};
  /** A `+` in the line is a space within one argument. */
  const ask = async (line, options, label = line) => {
    const args = line.split(' ').map((word) => word.replaceAll('+', ' '));
    const { exit, stdout, stderr } = await user.run([...args, '--json'], options);
    if (!stdout) throw new Error(`cockpit ${label} printed no JSON: ${stderr}`);
    const printed = JSON.parse(stdout);
    const error = printed.error ? [`error ${printed.error.code}`] : [];
    all[label] = [...new Set([`exit ${exit}`, ...error, ...fields(part(args, printed))])];
    return printed;
  };
  const when = (label, line, options) => ask(line, options, `${line} (${label})`);
  await SESSIONS[session](user, { ask, when, all });
  return all;
}

async function jobs(user, { ask, when, all }) {
  await when('no cockpit', 'status');
  await when('no change', 'review');
  await when('no repository', 'implement Raise --yes', { cwd: 'tmp' });
  await ask('review --no-such-flag');
  await ask('runs show missing');
  await ask('init --dry-run');
  await ask('init --yes');
  user.git('add', '-A');
  user.git('commit', '-q', '-m', 'Add the cockpit');
  for (const line of ['status', 'open', 'check', 'rules', 'install-skill --dry-run', 'install-hook --dry-run'])
    await ask(line);
  // Doctor finds no problem only on a machine with a sandbox.
  user.write({ 'sandbox/bwrap': '#!/bin/sh\n' }, 0o755);
  await ask('doctor', { env: { PATH: `${user.at('bin')}:${user.at('sandbox')}` } });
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
}

async function queue(user, { ask, when }) {
  const run = 'queue run --gate node+--test --allow-unconfined --yes';
  addPackages(user);
  await addCockpit(user);
  await when('no queue', 'queue land --yes');
  user.write({ 'home/plan.md': planOf('tax', 'refund', 'tip', 'fee') });
  await ask('plan --from ../home/plan.md --yes');
  await ask('queue');
  await ask('queue move PHASE-TIP --before PHASE-REFUND --yes');
  await ask('sync --yes');
  commit(user, 'Plan');
  await ask('queue run --gate node+--test');
  await ask('queue run --gate false --allow-unconfined --yes');
  await ask('queue land --jobs 2');

  const asks = (files) => [...writes(files), ASKS];
  user.script('claude', delivers(TAX), delivers({ ...TIP, 'AGENTS.md': 'Tip well.\n' }), asks(REFUND), asks(FEE), [
    done(),
  ]);
  user.script('codex', APPROVES);
  const { slices } = await ask(run);
  const runOf = (name) => slices.find(({ prompt }) => prompt.includes(name)).runId;
  await ask(`runs allow ${runOf('TIP')} AGENTS.md`, {}, 'runs allow SLICE AGENTS.md');
  await ask(`runs continue ${runOf('REFUND')} --message Euros`, {}, 'runs continue SLICE --message Euros');
  await ask('queue discard --dry-run');
  await ask('queue drop PHASE-FEE --yes');
  await ask('queue land --dry-run');
  await ask('queue land');
  user.write({ 'shop/src/tax.js': 'In the way\n' });
  await when('over uncommitted work', 'queue land --yes');
  commit(user, 'Get in the way');
  await when('in conflict', 'queue land --yes');
  user.git('reset', '-q', '--hard', 'HEAD~');
  await ask('queue land --through PHASE-TAX --yes');
  const { run: id } = await ask('queue land --yes');
  await when('landed already', 'queue land --yes');
  await ask(`runs show ${id}`, {}, 'runs show QUEUE');
  await ask('queue discard --yes');
  await when('discarded already', 'queue discard --yes');
  user.script('claude', delivers(FEE));
  await ask('implement PHASE-FEE --isolated --gate node+--test --allow-unconfined --yes');
}

async function proof(user, { ask, when }) {
  addPackages(user);
  user.write(inFolder('shop', bulk('>')));
  await when('untested', 'prove --gate node+--test');
  user.script('codex', FINDS_BULK, APPROVES);
  user.script('claude', PROVES_BULK);
  const { id } = await user.json(['review']);
  const onReview = (action, flags = '') => ask(`runs ${action} ${id}${flags}`, {}, `runs ${action} RUN`);
  // With no sandbox, the agent's command waits for a yes.
  await user.json(['runs', 'prove', id, '--gate', 'node --test']);
  await onReview('prove', ' --gate node+--test --allow-unconfined');
  await onReview('apply');
  await onReview('again');
  await when('tested', 'prove --gate node+--test');
}
