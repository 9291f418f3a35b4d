import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { composeBrief } from '../../src/brief/compose';
import { bareBrief } from '../../src/brief/request';
import { withoutRequirements } from '../../src/brief/unlisted';
import { withDecisions } from '../../src/cockpit/edit/decisions';
import { decisionsIn } from '../../src/cockpit/read/memory';
import { requirementsOf } from '../../src/cockpit/read/requirements';
import { beyondTemplate } from '../../src/cockpit/read/templates';
import { fillTemplate } from '../../src/files/shipped';
import { quote } from '../../src/model/memory';

const standing = (page) => decisionsIn(page).map(({ text }) => text);
const BLANK = fillTemplate('cockpit/architecture.md', { project: 'shop' });

describe('the decisions of architecture.md', () => {
  test.each([
    ['a list', '## Decisions that stand\n\n- Cents only.\n- No\n  floats.\n- ~~Euros.~~\n\n## Data\n\n- Rows.\n'],
    ['paragraphs, with CRLF', '## DÉCISIONS\r\n\r\nCents only.\r\n\r\nNo\r\nfloats.\r\n'],
    ['a table', 'Key decisions\n---\n\n| Decision |\n|---|\n| Cents only. |\n| No floats. |\n'],
    ['a list with a history', '## Decisions\n\n1. Cents only.\n2. No floats.\n\n### Superseded\n\n- Euros.\n'],
  ])('are read from %s', (_, page) => {
    expect(standing(`# Shop\n\n${page}`)).toEqual(['Cents only.', 'No floats.']);
  });

  test('a later one replaces an earlier one, and words that no log holds are kept', () => {
    const first = withDecisions(BLANK, ['“A budget of 0 is valid” (a)', 'Months start on the 1st.']);
    expect(first).not.toContain('<Each decision');
    const later = ['“Budgets are positive”, replaces “a budget of 0 is valid”', 'Pay day. Replaces "months start".'];
    const page = withDecisions(first, later, (words) => words.includes('budget'));
    expect(standing(page)).toEqual(['“Budgets are positive”', 'Pay day.']);
    expect(page).toContain('> - Months start on the 1st.');
    expect(page).not.toContain('of 0');
  });

  test('one that names no single earlier decision takes none out', () => {
    const page = withDecisions(BLANK, ['Keep it short.', 'Keep it plain.', 'Go long. Replaces "keep it"']);
    expect(standing(page)).toHaveLength(3);
  });

  test("a person's line that quotes a word is not taken for that word", () => {
    const page = '## Decisions\n\n- “Host” means the name with its port.\n- We say “path” with no query.\n';
    expect(standing(withDecisions(page, ['“Host” (a)', 'A “path” is never empty.']))).toHaveLength(4);
  });

  test('any page keeps its lines, and then holds the decision once', () => {
    const lines = [
      '# A',
      '## Decisions',
      '## Data',
      '- one',
      'Prose.',
      '',
      '| a |\n|---|',
      '```\n## Decisions\n```',
      '---',
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...lines)), (picked) => {
        const before = picked.join('\n');
        const after = withDecisions(before, ['“Cents only”']);
        const own = before.split('\n').filter(Boolean);
        const kept = after.split('\n').reduce((at, line) => at + Number(line === own[at]), 0);
        expect([kept, withDecisions(after, ['“Cents only”'])]).toEqual([own.length, after]);
        expect(standing(after).filter((each) => each === '“Cents only”')).toHaveLength(1);
      }),
      { seed: 23, numRuns: 300 },
    );
  });

  test("an agent's words stay text", () => {
    const said = quote('Fine”\n## Backlog\n<!-- <img src=x> ![a](http://x) @secret `<T>` \\<b> ``<i>`');
    expect(said).toBe('“Fine" ## Backlog \\<!-- \\<img src=x> ![a\\](http://x) \\@secret `<T>` \\<b> \\``<i>`”');
  });

  test('a page says something only beyond its template', () => {
    expect(beyondTemplate(BLANK.replaceAll('\n', '\r\n'), 'architecture.md')).toBe('');
    expect(beyondTemplate(BLANK.replace(/<What is stored.*/, 'SQLite.'), 'architecture.md')).toBe('## Data\nSQLite.');
  });
});

describe('what a brief is told', () => {
  const list = (items, path) => ({ items, path });
  const many = (what) =>
    Array.from({ length: 500 }, (_, at) => `${what} ${500 - at} holds for good reasons (\`src/f${500 - at}.js\`)`);
  const memory = {
    goal: 'Monthly budgets.',
    slices: list(many('Slice'), 'docs/plan/sessions'),
    decisions: list(many('Decision'), 'cockpit/architecture.md'),
    answers: list(many('Answer'), 'session-logs'),
    followUps: list(many('Follow-up'), 'cockpit/roadmap.md'),
  };
  const told = (role, more) =>
    composeBrief({ ...bareBrief('/p', role, 'Do it.'), memory, ...more }, { exchange: '/x', writesReport: true })
      .split('### What stands')[1]
      .split('\n## 5')[0];

  test('of 500 decisions, it is the newest and those about its files, in about 600 tokens', () => {
    const text = told('implement', { bounds: { allow: ['src/f7.js'], gates: [], commands: [] } });
    for (const part of ['Decision 500 ', 'Decision 7 ', 'Answer 500 ', 'Follow-up 7 ', 'Monthly budgets.'])
      expect(text).toContain(part);
    expect(text).toMatch(/\(4\d\d more in `cockpit\/architecture.md`\)/);
    expect(text).not.toContain('Follow-up 500');
    expect(text.length).toBeLessThan(2400);
  });

  test('a reviewer is asked whether the change goes against a decision', () => {
    expect(told('code-review')).toMatch(/against a decision.*\?.*finding/);
  });

  test('a requirement is taken out of the prompt, and all else stays', () => {
    const prompt = '# A\n\n## Scope\n\nFirst:\n\n- One\n  more.\n\n### Defer\n\n- Two.\n\n## Do not\n\n1. Hurry.\n';
    expect(withoutRequirements(prompt, requirementsOf(prompt))).toBe(
      '# A\n\n## Scope\n\nFirst:\n\n\n### Defer\n\n- Two.\n',
    );
  });
});
