// The morning page with ten slices: how long it is, and questions that are answered on it.
import { expect, onTestFinished, test } from 'vitest';
import { reviews, write } from '../jobs/writing/support';
import { night } from '../queue/run-support';
import { done, finding } from '../support/reports.mjs';
import { startEditor } from './driver.mjs';

const DOES = {
  'Store budgets': 'A budget has a name, a monthly cap and a category, and is kept between visits',
  'List budgets': 'The budgets page lists every budget with what has been spent this month',
  'Edit a budget': 'A budget can be renamed, and its cap changed, from its row',
  'Warn near the cap': 'A budget turns amber at 80% of its cap, and red above it',
  'Export to CSV': 'The ledger can be downloaded as CSV, with one row for each expense',
  'Import a statement': "A bank's statement can be imported, and expenses that are known already are skipped",
  'Recurring expenses': 'An expense can repeat weekly or monthly until a given day',
  'Search expenses': 'Expenses can be found by their title, their amount or their month',
  'Share a budget': 'A second person can be invited to a budget by their address',
  'Monthly summary': 'The first page shows what was spent in each category, against last month',
};
const ADMITS =
  'ASSUMPTIONS\n- Amounts are in euros. Finance must confirm.\n\nLEFT UNDONE\n- Statements with two currencies are refused.';
const ASKS =
  'VERDICT: BLOCKED\nMay an invited person delete the budget?\nHow long is an invitation valid?\n\nUNVERIFIED\nall\n';

test('what needs the user leads, questions are answered in place, and ten slices then fit two screens', {
  timeout: 420_000,
}, async () => {
  const titles = Object.keys(DOES);
  const fileOf = (title) => `src/${title.toLowerCase().replaceAll(' ', '-')}.js`;
  const builds = (title, more = '', content = 'built\n'.repeat(title.length * 3)) => [
    write(fileOf(title), content),
    done(`DONE\n- \`${fileOf(title)}\`: ${DOES[title]}\n\n${more}`),
  ];
  const writers = {
    ...Object.fromEntries(titles.map((title) => [title, [builds(title)]])),
    'Import a statement': [builds('Import a statement', ADMITS)],
    'Share a budget': [[{ report: ASKS }], builds('Share a budget')],
    'Recurring expenses': [builds('Recurring expenses', '', 'BROKEN\n'), builds('Recurring expenses')],
  };
  const reviewers = {
    'Export to CSV': [
      reviews('GO', [finding('A title with a comma is not quoted', 'src/export-to-csv.js:1', 'built', 'low')]),
    ],
  };
  const { run, project, user, launches } = await night(Object.fromEntries(titles.map((title) => [title, []])), {
    writers,
    reviewers,
  });
  await run('--rounds', '0', '--jobs', '2');
  const editor = await startEditor({ folder: project.root, env: user.env });
  onTestFinished(() => editor.close());
  const page = () => editor.webview();
  await editor.notification('The queue has ended').getByRole('button', { name: 'Open the morning' }).click();
  await editor.pageText(
    /QUESTIONS.*Share a budget.*PARKED.*Recurring.*NOTES TO READ.*Finance must confirm.*Store budgets/s,
  );
  await editor.screenshot('ten-dark');
  await editor.theme('light');
  await editor.page.setViewportSize({ width: 1440, height: 1700 });
  await editor.screenshot('ten-light');
  await editor.page.setViewportSize({ width: 760, height: 1700 });
  await editor.screenshot('ten-narrow');
  expect(
    await page()
      .locator('html')
      .evaluate((html) => html.scrollWidth - html.clientWidth),
  ).toBe(0);
  await editor.page.setViewportSize({ width: 1440, height: 900 });

  await page().getByLabel('May an invited person delete').fill('No, only its owner.');
  // What has been typed outlasts a redraw.
  await page().getByRole('button', { name: 'Mark as read' }).first().click();
  await editor.pageText('✓ read');
  await page().getByLabel('How long is an invitation').fill('A week.');
  await page().getByRole('button', { name: 'Send the answers' }).click();
  await editor.notification('has ended: 9 shipped').waitFor();
  expect(launches('claude', 'Share a budget')[1].brief).toMatch(
    /delete the budget\?.*only its owner.*valid\?.*A week/s,
  );

  await page().getByRole('button', { name: 'Continue…' }).click();
  await editor.type('Continue Recurring', '');
  await editor.notification('has ended: 10 shipped').waitFor();
  await editor.pageText('10 slices shipped');
  // A screen is the editor's, without the terminal that the writers were followed in.
  await editor.hidePanel();
  await editor.screenshot('ten-shipped');
  const screens = await page()
    .locator('html')
    .evaluate((html) => html.scrollHeight / window.innerHeight);
  expect(screens).toBeLessThanOrEqual(2);
  await page().getByRole('button', { name: 'Land…' }).click();
  await editor.dialog.getByText('Land 10 slices on main?').waitFor();
  await editor.screenshot('ten-land');
  expect((await editor.dialog.locator('.dialog-message-detail').innerText()).split('\n').length).toBeLessThanOrEqual(6);
  await editor.answer('Details');
  await editor.dialog.getByText(/[\da-f]{8} Monthly summary/).waitFor();
});
