import fc from 'fast-check';
import { expect, test } from 'vitest';
import { migrated } from '../../src/runs/migrate';
import { recommend } from '../../src/verdict/recommend';

const check = (name, result = 'passed') => ({ name, result, detail: `${name} ${result}` });
const says = (decision) => ({ verdict: { line: `VERDICT: ${decision}`, decision } });
const finding = (more = {}) => ({
  id: '1',
  title: 'T',
  severity: 'high',
  state: 'open',
  location: 'matches',
  raisedBy: ['codex'],
  ...more,
});
const checklist = (result) => ({ sections: { checklist: [{ item: 'Races', result }] } });
const WRITER = { role: 'implement', ...says('DONE'), checks: [check('gate')] };

function run(more = {}) {
  const facts = {
    ...{ id: 'r', role: 'code-review', backend: 'codex', outcome: 'reported', ...says('GO'), findings: [] },
    ...{ checks: [check('read-the-change')], children: [], stale: false, staleFiles: [], ...more },
  };
  // The store gives each child its relation as it reads it. One that cannot be read has none.
  facts.children = facts.children.map((child) =>
    child.role === 'unknown' ? child : migrated({ ...child, id: 'run.1' }, () => facts),
  );
  return { ...facts, ...recommend(facts) };
}
const gates = (result) => run({ role: 'verify', backend: null, verdict: null, checks: [check('gate', result)] });
const damaged = run({ role: 'unknown', backend: null, outcome: 'failed' });
const group = (...children) => ({
  backend: null,
  verdict: null,
  checks: [],
  children,
  findings: children.flatMap((each) => each.findings),
});

test.each([
  [null, 'still running', { outcome: 'running' }],
  ['unverified', 'any outcome but reported', { outcome: 'timed-out' }],
  ['unverified', 'BLOCKED', says('BLOCKED')],
  ['unverified', 'a verdict that contradicts itself', says(null)],
  ['unverified', 'an approval without reading', { checks: [check('read-the-change', 'failed')] }],
  ['unverified', 'a reviewer that wrote', { ...says('NO-GO'), checks: [check('read-only', 'failed')] }],
  ['fix', 'a writer that changed nothing', { ...WRITER, checks: [check('changed-something', 'failed')] }],
  ['fix', 'a failed gate', { ...WRITER, checks: [check('gate', 'failed')] }],
  ['fix', 'a path outside the allow-list', { ...WRITER, checks: [check('allow-list', 'failed')] }],
  ['fix', 'NO-GO without findings', says('NO-GO')],
  ['fix', 'GO-WITH-FIXES with a low finding', { ...says('GO-WITH-FIXES'), findings: [finding({ severity: 'low' })] }],
  ['fix', 'GO with a high finding', { findings: [finding({ ruling: 'unsure' })] }],
  ['fix', 'a FAIL item', checklist('FAIL')],
  [
    'fix',
    'a disputed finding that the user accepts',
    { findings: [finding({ ruling: 'disagree', state: 'accepted' })] },
  ],
  ['fix', 'an audit that objects', { ...WRITER, children: [run({ role: 'audit', ...says('NO-GO') })] }],
  ['read', 'an answer', { role: 'research', ...says('DONE') }],
  ['read', 'a diagnosis', { role: 'unstuck', ...says('DONE'), findings: [finding()] }],
  ['ship', 'GO', { findings: [finding({ severity: 'low' })] }],
  ['ship', 'DONE with a passed audit', { ...WRITER, children: [run({ role: 'audit' })] }],
  ['decide', 'GO with a disputed high finding', { findings: [finding({ ruling: 'disagree' })] }],
  ['decide', 'NO-GO with its findings dismissed', { ...says('NO-GO'), findings: [finding({ state: 'dismissed' })] }],
  ['decide', 'a stale GO', { stale: true }],
  ['decide', 'a check that did not run', { checks: [check('read-the-change', 'not-run')] }],
  ['decide', 'no check at all', { checks: [] }],
  ['decide', 'DONE from a reviewer', says('DONE')],
  ['decide', 'an audit whose record is damaged', { ...WRITER, children: [damaged] }],
  ['ship', 'reviewers that agree', group(run(), run({ backend: 'claude' }))],
  ['fix', 'one objection among reviewers', group(run({ backend: 'claude' }), run({ findings: [finding()] }))],
  ['fix', 'reviewers that approve over a failed gate', group(gates('failed'), run(), run({ backend: 'claude' }))],
  ['decide', 'a reviewer that failed', group(run(), run({ outcome: 'auth' }))],
  ['unverified', 'reviewers that were all blocked', group(run(says('BLOCKED')), run(says('BLOCKED')))],
])('%s for %s', (recommendation, _, facts) => {
  expect(run(facts)).toMatchObject({ recommendation, reason: expect.stringMatching(/^(?!.*undefined).+\.$/) });
});

/** The conditions for `ship`, written as what must hold and not as what stops it. */
function earned(each) {
  const approval = { 'code-review': 'GO', audit: 'GO', implement: 'DONE' }[each.role];
  const parts = each.children.filter(({ role }) => role !== 'judge');
  const sound = each.outcome === 'reported' && !each.stale && parts.every(earned);
  const cleared = each.findings.every(
    ({ severity, state }) => severity !== 'high' || ['dismissed', 'deferred'].includes(state),
  );
  if (each.backend === null && approval) return sound && cleared && parts.length > 1;
  const checked = each.checks.length > 0 && each.checks.every(({ result }) => result === 'passed');
  if (each.role === 'verify') return sound && checked;
  if (approval === undefined) return false;
  const noFail = each.sections.checklist.every(({ result }) => result !== 'FAIL');
  return sound && cleared && checked && noFail && each.verdict?.decision === approval;
}

// Mostly the good value, so that many runs are one fault away from `ship`.
const mostly = (good, ...bad) =>
  fc.oneof({ weight: 9, arbitrary: fc.constant(good) }, { weight: 1, arbitrary: fc.constantFrom(...bad) });
const outcome = mostly(
  'reported',
  'running',
  'no-verdict',
  'usage-limit',
  'auth',
  'failed',
  'timed-out',
  'cancelled',
  'interrupted',
);
const NAMES = ['read-the-change', 'read-only', 'whole-target', 'gate', 'allow-list', 'no-commit', 'audit'];
const results = mostly('passed', 'failed', 'not-run');
const findings = (backend) =>
  fc.array(
    fc
      .record({
        severity: fc.constantFrom('low', 'medium', 'high'),
        state: fc.constantFrom('open', 'accepted', 'dismissed', 'deferred'),
        ruling: fc.constantFrom(undefined, 'agree', 'disagree', 'unsure'),
        location: fc.constantFrom('matches', 'missing-file', 'none'),
      })
      .map((more) => finding({ ...more, raisedBy: [backend] })),
    { maxLength: 2 },
  );
const agent = (role, backend, children = fc.constant([])) =>
  fc
    .record({
      outcome,
      decision: mostly(role === 'implement' ? 'DONE' : 'GO', 'GO', 'DONE', 'NO-GO', 'GO-WITH-FIXES', 'BLOCKED', null),
      item: mostly('PASS', 'WARN', 'FAIL'),
      checks: fc.array(fc.tuple(fc.constantFrom(...NAMES), results), { maxLength: 3 }),
      findings: findings(backend),
      stale: mostly(false, true),
      children,
    })
    .map(({ decision, item, checks, ...more }) =>
      run({
        role,
        backend,
        ...says(decision),
        ...checklist(item),
        checks: checks.map((each) => check(...each)),
        ...more,
      }),
    );
const extras = fc.array(fc.oneof(results.map(gates), agent('judge', 'grok'), fc.constant(damaged)), { maxLength: 1 });
const several = (role) =>
  fc
    .tuple(agent(role, 'codex'), agent(role, 'claude'), extras, outcome, mostly(false, true))
    .map(([one, two, more, outcome, stale]) => {
      // Reviewers share their group's snapshot, and so its staleness.
      const reviewers = [one, two].map((each) => run({ ...each, stale }));
      return run({ ...group(...reviewers), role, outcome, stale, children: [...reviewers, ...more] });
    });
const anyRun = fc.oneof(
  agent('code-review', 'codex', extras),
  agent('research', 'codex'),
  several('audit'),
  agent(
    'implement',
    'codex',
    fc.array(fc.oneof(agent('audit', 'claude', extras), fc.constant(damaged)), { maxLength: 1 }),
  ),
);

test('ship is given exactly when it is earned', () => {
  let shipped = 0;
  fc.assert(
    fc.property(anyRun, (each) => {
      shipped += Number(each.recommendation === 'ship');
      return (each.recommendation === 'ship') === earned(each);
    }),
    { seed: 7, numRuns: 10_000 },
  );
  expect(shipped).toBeGreaterThan(300);
});
