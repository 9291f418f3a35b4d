import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSandbox } from '../../../src/sandbox/find';
import { finding, proofReport } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { json, ROUTES, reviews, write } from '../writing/support';
import { testOf } from './support';

const BULK = 'src/bulk.js';
const code = (compare, rest = '') => `// Prices.\nexports.isBulk = (n) => n ${compare} 10;\n${rest}`;
const PROVES = [
  write('test/ten.test.js', testOf('isBulk(10)')),
  write(BULK, code('>=')),
  proofReport('test/ten.test.js'),
];

const move = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom('prove', 'apply', 'apply', 'undo', 'undo', 'revert', 'commit', 'dismiss') },
  {
    weight: 2,
    arbitrary: fc.record({
      edit: fc.constantFrom('>', '>=', '> 1 +'),
      rest: fc.constantFrom('', 'exports.more = 1;\n'),
    }),
  },
);
const review = fc.record({
  of: fc.constantFrom([], [BULK], [`${BULK}:1`], 'again'),
  says: fc.constantFrom('', '$ALL_FIXED'),
});
const story = fc.array(fc.tuple(fc.array(move, { minLength: 1, maxLength: 3 }), review), {
  minLength: 3,
  maxLength: 3,
});

// FINDINGS_RUNS=50 tries more.
const stories = fc.sample(story, { seed: 23, numRuns: Number(process.env.FINDINGS_RUNS ?? 3) });

test.runIf(findSandbox(process.env).kind !== 'none').each(stories.map((each) => [each]))(
  "no review ships a file while a reproduced finding's test fails there: %j",
  async (rounds) => {
    const project = repository({ 'test/bulk.test.js': testOf('!isBulk(1)'), [BULK]: code('> 5 +') });
    project.write({ [BULK]: code('>') });
    const ten = finding('Ten is no bulk order', `${BULK}:2`, 'exports.isBulk = (n) => n > 10;', 'low');
    const user = standIn({ claude: PROVES, codex: reviews('NO-GO', [ten]) });
    user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n`);
    const cockpit = (...args) => json(user, project, ...args);
    let [holder, last] = Array(2).fill((await cockpit('review')).id);
    let [applied, isDismissed] = ['', false];
    const moves = {
      prove: () => cockpit('runs', 'prove', holder, '1', '--gate', 'node --test'),
      apply: async () => (applied = (await cockpit('runs', 'apply', holder, '1')).id ?? applied),
      undo: () => applied && cockpit('runs', 'undo', applied, '--yes'),
      revert: () => project.git('checkout', BULK),
      commit: () => project.git('status', '--porcelain') && project.commit(),
      dismiss: async () => (isDismissed = !(await cockpit('runs', 'dismiss', holder, '1', '--reason', 'Meant')).error),
    };
    expect((await moves.prove()).findings).toMatchObject([{ proof: 'reproduced' }]);
    for (const [steps, { of, says }] of rounds) {
      for (const step of steps)
        await (step.edit ? project.write({ [BULK]: code(step.edit, step.rest) }) : moves[step]());
      user.script('codex', [{ read: `$EXCHANGE/files/${BULK}` }, ...reviews('GO', [], says)]);
      const run = await cockpit(...(of === 'again' ? ['runs', 'again', last] : ['review', ...of]));
      if (run.error) continue;
      [holder, last] = [run.findings.length > 0 ? run.id : holder, run.id];
      const isRead = user.launches('codex').at(-1).brief.includes(`\n- \`${BULK}\``);
      if (isRead && !isDismissed && !project.read(BULK).includes('>=')) expect(run.recommendation).not.toBe('ship');
    }
  },
);
