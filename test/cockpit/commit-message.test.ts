import { expect, test } from 'vitest';
import { messageFor, styleOf, subjectFor } from '../../src/session/commit-message';
import { parseReport } from '../../src/verdict/report/parse';
import { repository } from '../support/sandbox';

async function styled(subjects, files = {}) {
  const project = repository({ 'a.txt': '', ...files });
  for (const subject of subjects) project.git('commit', '-q', '--allow-empty', '-m', subject);
  return styleOf(project.root, 'HEAD');
}

const CONVENTIONAL = ['feat(api): list budgets', 'fix(web): round totals', 'chore: update packages'];
const OURS = Array.from({ length: 9 }, (_, at) => `chore(cockpit): session 00${at} close`);

test.each([
  [['Add totals', 'Round them', ...OURS], 'Export as CSV', ['src/a.js'], 'Export as CSV'],
  [['add totals', 'round them'], 'Export as CSV', ['src/a.js'], 'export as CSV'],
  [CONVENTIONAL, 'Export as CSV', ['src/a.js'], 'feat: export as CSV'],
  [CONVENTIONAL, 'CSV export', ['src/api/a.js'], 'feat(api): CSV export'],
  [[...CONVENTIONAL, 'feat(test): add a runner'], 'Export', ['index.js', 'test/a.js'], 'feat: export'],
  [['Add totals'], `Export ${'budgets, '.repeat(9)}`, ['a.js'], `Export ${'budgets, '.repeat(6)}budgets…`],
  [CONVENTIONAL, 'Fix the rounding', ['src/a.js'], 'fix: the rounding'],
  [CONVENTIONAL, 'Explain budgets', ['docs/a.md'], 'docs: explain budgets'],
  [['feat: List budgets', 'fix: Round totals'], 'Export as CSV', ['src/a.js'], 'feat: Export as CSV'],
])('after %j, "%s" follows the history', async (subjects, title, files, subject) => {
  expect(subjectFor(await styled(subjects), { title, files })).toBe(subject);
});

test("the project's instructions count, and so does a writer's subject that fits", async () => {
  const style = await styled([], { 'CONTRIBUTING.md': 'We use Conventional Commits.\n' });
  const from = (line) => {
    const { commitSubject } = parseReport(`VERDICT: DONE\n\nCOMMIT SUBJECT\n${line}\n\nUNVERIFIED\nnone\n`);
    return subjectFor(style, { title: 'Export', proposed: commitSubject, files: [] });
  };
  expect(['`perf(db): index budgets`', '- feat: export', 'Made it', 'none'].map(from)).toEqual([
    'perf(db): index budgets',
    'feat: export',
    'feat: export',
    'feat: export',
  ]);
});

test('a message says what, why and who, in short lines of plain text', async () => {
  const message = messageFor(await styled([]), {
    title: 'Export',
    summary: `Writes \u001b[2Jeach budget as a row. ${'It quotes every field that needs it. '.repeat(4)}`.trim(),
    prompt: '# Export\n\n## Goal\n\nAccountants can open the budgets.\n',
    files: ['src/a.js'],
    mended: ['src/a.js'],
    writers: ['claude', 'claude', 'grok'],
  });
  expect(message).toMatch(
    /^Export\n\nWrites .*\n\nGoal: Accountants can open the budgets\.\n\nMended by hand: src\/a\.js\.\n\nCo-authored-by: Claude <noreply@anthropic\.com>\nAssisted-by: Grok$/s,
  );
  expect(message.split('\n').filter((line) => line.length > 72 || line.includes('\u001b'))).toEqual([]);
});
