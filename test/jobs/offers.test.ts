// No dead end: in each state of a run, every action that it offers is taken for real, on a project of its own.

import { describe, expect, test } from 'vitest';
import { commandLineOf } from '../../src/model/next-step';
import { findSandbox } from '../../src/sandbox/find';
import { offersOf } from '../../src/verdict/show/next-actions';
import { withCockpit } from '../cockpit/project';
import { done, finding, proofReport } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { AUTH, blocked, inFull, json, ROUTES, reviews, shop, write } from './writing/support';

const GATE = ['--gate', 'node --test'];
const checks = (value) =>
  `require('node:test')('a', () => require('node:assert').equal(require('../src/a.js').a, ${value}));\n`;
const FILES = { 'src/a.js': 'exports.a = 1;\n', 'test/a.test.js': "require('node:test')('a', () => {});\n" };
const builds = [write('src/a.js', 'exports.a = 2;\n'), write('test/b.test.js', checks(2)), done()];
const objects = reviews('NO-GO', [finding('Too large', 'src/a.js:1', 'exports.a = 3;')]);
const proves = [...builds.slice(0, 2), proofReport('test/b.test.js', 'node --test')];
const failing = (message) => [{ stdout: `${JSON.stringify({ type: 'turn.failed', error: { message } })}\n`, exit: 1 }];
const implementing = ['implement', 'Raise a', '--yes'];

/** `start` are the commands that lead to the state. The first one's run is the one that makes the offers. */
const STATES = {
  'a review is running': { codex: [{ hang: true }], start: [['review', '--detach']], offers: 'cancel-run' },
  'a review crashed': { codex: [{ text: 'Hm' }, { exit: 1 }], start: [['review']], offers: 'resume send-afresh' },
  'a reviewer is logged out': {
    codex: failing('401 Unauthorized'),
    start: [['review']],
    offers: 'resume send-afresh doctor',
  },
  'a review has findings': { codex: objects, start: [['review']], offers: 'judge have-it-fixed review-again prove' },
  'a finding is reproduced': {
    codex: objects,
    claude: proves,
    start: [['review'], ['runs', 'prove', 'last', ...GATE]],
    offers: 'apply have-it-fixed review-again',
  },
  'no test notices a change': { start: [['prove', ...GATE]], offers: 'prove-again test-lines' },
  'a gate is red': { start: [['verify', '--gate', 'false']], offers: 'verify' },
  'a writer is blocked': {
    claude: [blocked],
    start: [[...implementing, ...GATE]],
    offers: 'continue-slice send-afresh',
  },
  'a writer left its paths': {
    start: [[...implementing, ...GATE, '--allow', 'src/a.js', '--allow', 'test/**']],
    claude: [write('notes.txt'), ...builds],
    offers: 'allow continue-slice changes undo',
  },
  'a slice has no gate': { start: [implementing], offers: 'name-gate continue-slice changes undo' },
  'an audit is due': {
    claude: [write('src/login.js', AUTH), ...builds],
    config: 'audit = "ask"\n',
    start: [[...implementing, ...GATE]],
    offers: 'audit continue-slice changes undo',
  },
  'a slice ships under a cockpit': { cockpit: true, start: [[...implementing, ...GATE]], offers: 'close changes undo' },
  'a loop has stopped': {
    claude: [{ exit: 1 }],
    start: [['loop', 'Raise a', '--yes', ...GATE, '--skip', 'practices']],
    offers: 'continue-loop',
  },
};

/** What a user would put in the place of a word in capitals, or answer in a terminal. */
const FILLED = { ID: 'codex', 'PATH...': 'notes.txt', 'FINDING...': '1' };
const ANSWERS = {
  'name-gate': GATE,
  verify: GATE,
  prove: GATE,
  'have-it-fixed': [...GATE, '--yes'],
  'continue-slice': ['--message', 'Go on'],
  'test-lines': ['--yes'],
  undo: ['--yes'],
  close: ['--yes'],
};

async function reach({ claude = builds, codex = reviews(), config = '', cockpit, start }) {
  const project = shop(FILES);
  const user = standIn({ claude, codex });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n${config}`);
  if (cockpit) {
    await user.cockpit(withCockpit(project), 'init', '--yes');
    project.commit('Add the cockpit');
  }
  if (['review', 'prove'].includes(start[0][0])) project.write({ 'src/a.js': 'exports.a = 3;\n' });
  const runs = [];
  for (const command of start) runs.push(await json(user, project, ...command));
  return { user, project, offers: offersOf(await inFull(user, project, runs[0])) };
}

const cases = Object.entries(STATES).flatMap(([name, state]) =>
  state.offers.split(' ').map((action) => [name, action, state]),
);

describe.runIf(findSandbox(process.env).kind !== 'none')('what a run offers works', () => {
  test.each(cases)('when %s: %s', async (_, action, state) => {
    const { user, project, offers } = await reach(state);
    expect(offers.map((each) => each.action).join(' ')).toBe(state.offers);
    user.script('claude', action === 'prove' ? proves : action === 'judge' ? [done('RULINGS\n1. unsure')] : builds);
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    const words = commandLineOf(offers.find((each) => each.action === action))
      .replace(/follow (\S+) +\(or cancel\)/, 'cancel $1')
      .replace(/ \[.*/, '')
      .split(' ')
      .slice(1);
    const more = action === 'judge' ? ['--judge', 'claude'] : (ANSWERS[action] ?? []);
    const { code, stderr } = await user.cockpit(project, ...words.map((word) => FILLED[word] ?? word), ...more);
    // Exit 1 is a result that needs the user, and no refusal.
    expect(code <= 1 || (action === 'cancel-run' && !stderr), `exit ${code}: ${stderr}`).toBe(true);
  });
});
