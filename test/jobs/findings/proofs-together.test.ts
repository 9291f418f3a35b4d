import { describe, expect, test } from 'vitest';
import { findSandbox } from '../../../src/sandbox/find';
import { findingView } from '../../../src/verdict/show/finding-view';
import { nextActions } from '../../../src/verdict/show/next-actions';
import { finding, proofReport } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { blocked, inFull, json, ROUTES, reviews, write } from '../writing/support';

const [CODE, TEST] = ['src/a.js', 'test/a.test.js'];
const code = (two = 3, four = 5) => `exports.one = 1;\n\nexports.two = ${two};\n\n\n\nexports.four = ${four};\n`;
const tests = (...names) =>
  `const { ${names.join(', ')} } = require('../src/a.js');\nconst { test } = require('node:test');\n${names
    .map(
      (name) => `test('${name}', () => require('node:assert').equal(${name}, ${{ one: 1, two: 2, four: 4 }[name]}));\n`,
    )
    .join('')}`;
const proves = (name, fixed) => [write(TEST, tests('one', name)), write(CODE, fixed), proofReport(TEST)];
const FOUND = [
  finding('Two is three', `${CODE}:3`, 'exports.two = 3;'),
  finding('Four is five', `${CODE}:7`, 'exports.four = 5;'),
];

async function reviewed() {
  const project = repository({ [TEST]: tests('one') });
  project.write({ [CODE]: code() });
  const user = standIn({ claude: [], codex: reviews('NO-GO', FOUND) });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n`);
  const { id } = await json(user, project, 'review');
  const runs = (action, ...args) => json(user, project, 'runs', action, id, ...args);
  const prove = (script, ...args) => {
    user.script('claude', script);
    return runs('prove', '--gate', 'node --test', ...args);
  };
  return { project, user, runs, prove, now: () => inFull(user, project, { id }) };
}

describe.runIf(findSandbox(process.env).kind !== 'none')('two findings of one review', () => {
  test('each can be proved after a failed try or an Apply, and both go into one import line', async () => {
    const { project, user, runs, prove, now } = await reviewed();
    await prove([blocked], '2');
    await prove(proves('two', code(2)), '1');
    await runs('apply', '1');
    expect(nextActions(await now())).toContain('prove');
    await prove(proves('four', code(3, 4)));
    expect((await now()).reason).toMatch(/^Finding 2 \(.*Finding 1 has its fix applied/);
    expect(nextActions(await now())).toContain('apply');
    await runs('apply', '2');
    expect(project.read(TEST)).toBe(tests('one', 'two', 'four'));
    expect((await now()).reason).toBe('Findings 1, 2 have their fixes applied. Review again before you commit.');
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    expect((await runs('again')).recommendation).toBe('ship');
  });

  test('one that is being proved says so, and is not paid for twice', async () => {
    const { user, project, prove, now } = await reviewed();
    const job = await prove([{ hang: true }], '--detach');
    const run = await now();
    expect(findingView(run.findings[1], run).tags).toContain('being proved');
    expect((await prove([{ hang: true }], '2')).error.message).toContain('being proved already');
    await json(user, project, 'runs', 'cancel', job.id);
    expect(nextActions(await now())).toContain('prove');
  });
});

test("a reply that hit a limit is not the reviewer's answer", () => {
  const reply = {
    replyTo: { findingId: '1', text: 'Why?' },
    outcome: 'usage-limit',
    reason: 'A limit.',
    backend: 'codex',
  };
  const { replies } = findingView({ id: '1', state: 'open', raisedBy: [] }, { children: [reply] });
  expect(replies).toEqual([{ asked: 'Why?', answer: 'Codex did not answer. A limit.', by: 'Cockpit' }]);
});
