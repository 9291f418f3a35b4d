import { describe, expect, test } from 'vitest';
import { requirementsOf } from '../../../src/cockpit/read/requirements';
import { requirementsMet } from '../../../src/evidence/writing';
import { requirementsFor } from '../../../src/verdict/report/answers';
import { parseReport } from '../../../src/verdict/report/parse';
import { healthy, NEXT, prompt } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { AUTH, json, ROUTES, reviews, write } from './support';

const BODY = `# Export

## Scope

### Must have

- Write a CSV,
  with a header
  - in UTF-8
- <Each file to change, and how>

### Should have

- Colours

## Verify

- The page shows a button

## Do not

- Touch the schema
`;
const ITEMS = [
  'Write a CSV, with a header in UTF-8',
  'Under "Do not" — Touch the schema',
  'Verify — The page shows a button',
];
const answers = (...lines) => `VERDICT: DONE\n\nREQUIREMENTS\n${lines.join('\n')}\n\nUNVERIFIED\nnone\n`;

test.each([
  [BODY, ITEMS],
  [BODY.replaceAll('\n', '\r\n'), ITEMS],
  ['## Scope\n\n**MUST**\n1. One\n2. Two\n\n**DEFER**\n- Three', ['One', 'Two']],
  ['## Should have\n\n- One\n\n## Must have\n\n- [ ] Two\n- **Optional:** Three', ['Two']],
  [
    '## Scope\n\nSave it\nat once.\n\n```\n- code\n```\n\n## Do not\n\nNever log it.',
    ['Save it at once.', 'Never log it.'],
  ],
  ['# Only a title\n\nAnd a sentence.', []],
])('the requirements of %j', (text, items) => {
  expect(requirementsOf(text).map((each) => each.text)).toEqual(items);
});

test.each([
  [['- R1: done — a.js', '- **R2**: Done.', '- R3: needs a person'], 'passed'],
  [['| R1 | done | a.js |', '| R2 | done | untouched |', '| R3 | done | seen |'], 'passed'],
  [['- R1: not done — no time', '- R2: done', '- R3: done'], 'failed'],
  [['- R1: done', '- R1: partly done', '- R2: done', '- R3: done'], 'failed'],
  [['- R1: needs a person', '- R2: done', '- R3: done'], 'not-run'],
  [['- R1: done except the header', '- R2: done', '- R3: done'], 'not-run'],
  [['- R1: done', '- R3: done'], 'not-run'],
])('a writer that answers %j', (lines, result) => {
  const report = parseReport(answers(...lines));
  expect(requirementsMet(requirementsFor(requirementsOf(BODY), report.requirements)).result).toBe(result);
});

describe.skipIf(windows)('a prompt with requirements', () => {
  test('is answered for by the writer, the audit and a later review', async () => {
    const project = healthy();
    project.commit('Plan', {
      [NEXT]: prompt('status: queued', BODY),
      'cockpit/architecture.md': '# Architecture\n\nEvery export is a stream.\n',
    });
    const user = standIn({ claude: [], codex: [] });
    user.config(ROUTES);
    const skips = { report: answers('- R1: not done — no time', '- R2: done', '- R3: done') };
    const claims = { report: answers('- R1: done', '- R2: done', '- R3: needs a person') };
    user.script('claude', [write('src/a.js', AUTH), skips], [claims], [write('src/b.js'), done()]);
    user.script('codex', reviews('GO', [], 'CHECKLIST\n- R1: FAIL — there is no header'), reviews());

    const { stdout, code } = await user.cockpit(project, 'implement', '--gate', 'true', '--yes');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/R1 +not done: Write a CSV/)]);
    expect(user.launches('claude')[0].brief).toMatch(
      /cockpit\/architecture\.md[\s\S]*- R3: Verify[\s\S]*\nREQUIREMENTS\n/,
    );

    const caught = await json(user, project, 'runs', 'continue', 'last');
    expect(caught).toMatchObject({ recommendation: 'fix', reason: expect.stringContaining('Write a CSV') });
    expect(user.launches('codex')[0].brief).toMatch(/> - Colours[\s\S]*- R1: Write a CSV/);

    expect((await json(user, project, 'runs', 'continue', 'last')).recommendation).toBe('ship');
    expect(user.launches('claude')[2].brief).toContain('there is no header');
    const review = await json(user, project, 'review');
    expect(review.sections.checklist.map(({ id }) => id)).toEqual(['R1', 'R2', 'R3']);
  });
});
