// Each scene leaves a world as a user of the release could have it, and returns what the tests need to know of it.
import fs from 'node:fs';
import path from 'node:path';
import { done } from '../support/reports.mjs';
import { until } from '../support/until.mjs';
import { builds, CODE, DATA, GUIDANCE, HITS_LIMIT, RACE, RETRY, reviews, TIMER } from './agents.mjs';
import { workingFiles } from './archive.mjs';
import {
  APPROVES,
  ASKS,
  bulk,
  delivers,
  FEE,
  FINDS_BULK,
  inFolder,
  OWN_EDIT,
  PACKAGES,
  PROJECT,
  PROVES_BULK,
  planOf,
  QUEUE_RUN,
  RATES,
  REFUND,
  readme,
  TAX,
  TESTS,
  TIP,
  writes,
} from './shop.mjs';
import { CONFIG, STATE } from './world.mjs';

const GATE = ['--gate', 'grep -q . src/a.js'];
const IMPLEMENT = ['implement', 'Raise a', ...GATE, '--yes'];
const LOOP = ['loop', 'Raise a', ...GATE, '--yes'];
const AUTH = 'const password = input;\n';

/** Runs are kept for a century, so that no test prunes a fixture as it ages. */
const config = (routes = '') => `# Who does what
[defaults]
implement = "claude"
code-review = "codex"
${routes}
[models]
claude = "sonnet"

[effort]
codex = "low" # quick

[cockpit]
keep_days = 36500
timeout_seconds = 1800
`;

export function commit({ git }, message) {
  git('add', '-A');
  git('commit', '-q', '-m', message);
}

export function setUp(user) {
  user.write({
    [CONFIG]: config(),
    'shop/src/a.js': 'let a = 1;\n',
    'shop/src/old.js': 'let old = 1;\n',
    'shop/notes.txt': 'one\r\n',
  });
  user.write({ 'shop/run.sh': '#!/bin/sh\n' }, 0o755);
  user.git('init', '-q', '-b', 'main', '--template=');
  commit(user, 'Start');
}

export async function addCockpit(user) {
  await user.json(['init', '--yes']);
  commit(user, 'Add the cockpit');
}

export function addPackages(user) {
  user.write(inFolder('shop', { ...PROJECT, ...PACKAGES }));
  commit(user, 'Add prices');
}

async function queued(user, ...names) {
  addPackages(user);
  await user.json(['init', '--yes']);
  user.write({ 'home/plan.md': planOf(...names) });
  await user.json(['plan', '--from', user.at('home/plan.md'), '--yes']);
  commit(user, 'Plan');
  user.script('codex', APPROVES);
}

/** Work that git could not give back: uncommitted, untracked, and not text. */
function ownWork(user) {
  user.write({ 'shop/notes.txt': 'one\r\ntwo, with no line end', 'shop/logo.bin': Buffer.from([0, 255, 13, 10]) });
  return workingFiles(user);
}

const EDITS = [
  { write: 'src/a.js', content: AUTH },
  { write: 'src/new.js', content: 'let added = 1;\n' },
  { write: 'notes.txt', content: 'one\n' },
  { write: 'logo.bin', content: 'text\n' },
  { sh: 'rm src/old.js && chmod -x run.sh' },
];

async function writer(user) {
  const before = ownWork(user);
  user.script('claude', [...EDITS, done()]);
  user.script('codex', reviews());
  const { id } = await user.json(IMPLEMENT);
  return { id, before, after: workingFiles(user) };
}

async function review(user, findings, cwd = 'shop') {
  user.write({ [`${cwd}/src/a.js`]: CODE });
  user.script('codex', reviews(...findings));
  return user.json(['review'], { cwd });
}

const idOf = (run, text) => run.findings.find(({ title }) => text.includes(title)).id;

async function draftedClose(user) {
  await addCockpit(user);
  user.script('claude', builds());
  await user.json(['implement', '--allow', 'src/**', ...GATE, '--yes']);
  const { stdout } = await user.run(['close', '--draft']);
  const draft = stdout
    .replace(/^slug:.*/m, 'slug: raise-a')
    .replace(/^commit_message:.*/m, 'commit_message: Raise a: from 1 to 2')
    .replace('## Summary\n', '## Summary\n\nRaised a, as drafted.\n')
    .replace('## Scope decisions\n', '## Scope decisions\n\nLeft b alone.\n');
  user.write({ 'home/close.md': `${draft}\n# Credit notes\n\nIssue one for each refund.\n` });
}

const killedClose = (dieAt) => async (user) => {
  await draftedClose(user);
  const { exit } = await user.run(['close', '--from', user.at('home/close.md'), '--yes'], { dieAt });
  if (exit !== null) throw new Error(`The close was not killed: it exited ${exit}.`);
  return {};
};

export const SCENES = {
  writer,

  async undo(user) {
    const written = await writer(user);
    return { ...written, id: (await user.json(['runs', 'undo', written.id, '--yes'])).id };
  },

  async 'writer-limited'(user) {
    const before = ownWork(user);
    user.script('claude', [...EDITS, ...HITS_LIMIT.claude]);
    const { id, sessionId } = await user.json(IMPLEMENT);
    return { id, sessionId, before };
  },

  /** Frozen before anything has noticed that its runner is dead. */
  async 'writer-killed'(user) {
    const before = ownWork(user);
    user.script('claude', [...EDITS, { hang: true }]);
    const { id } = await user.json([...IMPLEMENT, '--detach']);
    const [tree] = fs.readdirSync(user.at(STATE, 'trees'));
    const record = () => JSON.parse(user.read(`${STATE}/trees/${tree}/runs/${id}/run.json`));
    await until(() => record().sessionId && !(fs.statSync(user.at('shop/run.sh')).mode & 0o100), 'the edits');
    process.kill(record().runner.pid, 'SIGKILL');
    process.kill(user.launches('claude')[0].pid, 'SIGKILL');
    return { id, sessionId: record().sessionId, before };
  },

  async 'review-limited'(user) {
    user.write({ 'shop/src/a.js': CODE });
    user.script('codex', [reviews()[0], ...HITS_LIMIT.codex]);
    const { id, sessionId } = await user.json(['review', '--question', 'Is the lock held long enough?']);
    return { id, sessionId };
  },

  async 'loop-at-first-stage'(user) {
    user.write({ [CONFIG]: config('research = "self"\n') });
    const before = workingFiles(user);
    return { id: (await user.json(LOOP)).id, before };
  },

  async 'loop-after-implement'(user) {
    user.write({ [CONFIG]: config('research = "claude"\n') });
    const before = workingFiles(user);
    user.script('claude', [done(`ANSWER\n${GUIDANCE}`)], builds());
    user.script('codex', reviews());
    return { id: (await user.json(LOOP)).id, before };
  },

  async 'loop-stopped'(user) {
    const before = workingFiles(user);
    user.script('claude', builds());
    user.script('codex', HITS_LIMIT.codex);
    return { id: (await user.json([...LOOP, '--skip', 'practices', '--skip', 'coherence'])).id, before };
  },

  async opinions(user) {
    await addCockpit(user);
    user.write({ 'shop/src/a.js': CODE });
    const rulings = [1, 2].map(
      (id) => `- Finding ${id}: agree\n  Reason: The code shows it.\n  Location: src/a.js:3\n  Quote: \`unlock();\``,
    );
    const answers = [done('ANSWER\nIt is, under load.')];
    user.script('codex', reviews(RACE, TIMER, RETRY), answers);
    user.script('claude', reviews(RACE, DATA), [done(`RULINGS\n${rulings.join('\n')}`)], answers);
    const run = await user.json(['review', '--backend', 'codex', '--backend', 'claude', '--judge', 'claude']);
    const act = (action, finding, ...rest) => user.json(['runs', action, run.id, idOf(run, finding), ...rest]);
    await act('rule', TIMER, 'disagree', '--reason', 'Cleared', '--at', 'src/a.js:5', '--quote', 'clearTimer();');
    await act('reply', TIMER, '--question', 'Is it ever left running?');
    await act('accept', RACE);
    await act('dismiss', DATA, '--reason', 'Data is never empty');
    await act('reopen', DATA);
    await act('dismiss', TIMER, '--reason', 'It is cleared below');
    await act('defer', RETRY, '--yes');
    return { id: run.id };
  },

  async fix(user) {
    const run = await review(user, [RACE, TIMER]);
    const before = workingFiles(user);
    user.script('claude', builds(CODE.replace('unlock();', 'await release();')));
    user.script('codex', reviews(TIMER));
    const { id } = await user.json(['runs', 'fix', run.id, idOf(run, RACE), ...GATE, '--yes']);
    return { id, review: run.id, before };
  },

  async 'audit-and-verify'(user) {
    await addCockpit(user);
    user.write({ 'shop/src/a.js': AUTH });
    user.script('codex', reviews());
    const { id } = await user.json(['audit', ...GATE]);
    await user.json(['verify', ...GATE, '--gate', 'grep -q absent src/a.js']);
    return { id };
  },

  /** Each working tree has a profile and a dismissal of its own, and both dismissals are D1. */
  async worktrees(user) {
    user.write({ 'shop/package.json': JSON.stringify({ scripts: { lint: 'biome check', test: 'node --test' } }) });
    commit(user, 'Add scripts');
    user.git('worktree', 'add', '-q', '-b', 'side', user.at('linked'));
    await user.run(['profile'], { answers: ['c', '1', '', 'make db', '', 'gen/', '', '2', 'y'] });
    await user.run(['profile'], { cwd: 'linked', answers: ['c', 'grep -q lock src/a.js', '', '', '', '1', 'y'] });
    for (const [cwd, finding] of [
      ['shop', TIMER],
      ['linked', RACE],
    ]) {
      const run = await review(user, [RACE, TIMER], cwd);
      await user.json(['runs', 'dismiss', run.id, idOf(run, finding), '--reason', `Settled in ${cwd}`], { cwd });
    }
    return {};
  },

  async 'close-draft'(user) {
    await draftedClose(user);
    return {};
  },
  'close-killed-before-commit': killedClose('commit:2'),
  'close-killed-after-commit': killedClose('reset:2'),

  /** Tax has shipped. Refund is parked at a question, and the user has edited its checkout. A limit has paused tip. */
  async queue(user) {
    await queued(user, 'tax', 'refund', 'tip');
    user.script(
      'claude',
      delivers(TAX),
      [...writes({ ...REFUND, ...RATES }), { sh: 'rm src/old.js' }, ASKS],
      [...writes(TIP), ...HITS_LIMIT.claude],
    );
    const { id, branch, slices } = await user.json(QUEUE_RUN);
    const [, parked, paused] = slices;
    user.write(inFolder(path.relative(user.base, parked.checkout), OWN_EDIT));
    const { sessionId } = await user.json(['runs', 'show', paused.runId]);
    return { id, branch, parked: parked.runId, sessionId };
  },

  /**
   * Killed with the user's files and index changed, and their branch not yet. They have committed since the queue
   * started, and have an uncommitted edit in a file that it changes too.
   */
  async 'land-killed'(user) {
    await queued(user, 'tax');
    user.script('claude', delivers(TAX));
    const { id, branch } = await user.json(QUEUE_RUN);
    user.write(inFolder('shop', FEE));
    commit(user, 'Add a fee');
    user.write({ 'shop/README.md': readme(undefined, 'MIT licence.'), 'shop/todo.txt': 'Ask about tips.\n' });
    const { exit } = await user.run(['queue', 'land', '--yes'], { dieAt: `cockpit: land ${branch}:1` });
    if (exit !== null) throw new Error(`The landing was not killed: it exited ${exit}.`);
    return { id };
  },

  /** A finding is reproduced, and its proof is not yet applied. */
  async proof(user) {
    addPackages(user);
    user.write(inFolder('shop', bulk('>')));
    user.script('codex', FINDS_BULK);
    user.script('claude', PROVES_BULK);
    const { id } = await user.json(['review']);
    await user.json(['runs', 'prove', id, ...TESTS]);
    // With no sandbox, the agent's command waits for a yes.
    const { findings } = await user.json(['runs', 'prove', id, ...TESTS, '--allow-unconfined']);
    if (findings[0].proof !== 'reproduced') throw new Error(`The finding is not reproduced: ${findings[0].proof}.`);
    return { id };
  },
};
