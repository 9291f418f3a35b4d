// From a line that the tests miss to a test that catches it.
import { expect, test } from 'vitest';
import { ROUTES, reviews, write } from '../jobs/writing/support';
import { node, nodeTest } from '../proof/stacks';
import { done } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { startEditor } from './driver.mjs';
import { eventually } from './fixture';

const FEE = 'export function fee(n) {\n  if (n < 0) {\n    return 7;\n  }\n  return n * 2;\n}\n';
const checks = (file, ...pairs) =>
  write(
    file,
    nodeTest("import { fee } from '../src/fee.js';", ...pairs.map(([n, fee]) => node.example(n, `fee(${n})`, fee))),
  );

test('a missed line is marked in the diff and the file, follows an edit, and goes once an agent has tested it', async ({
  onTestFinished,
}) => {
  const project = repository(node.files);
  const user = standIn({ claude: [], codex: reviews() });
  user.config(ROUTES);
  user.script(
    'claude',
    [write('src/fee.js', FEE), checks('test/fee.test.js', [0, 0], [3, 6]), done()],
    [checks('test/refund.test.js', [-1, 7]), done()],
  );
  await user.cockpit(project, 'profile', '--gate', node.gate);
  await user.cockpit(project, 'implement', 'Add fees', '--yes');
  const editor = await startEditor({ folder: project.root, env: user.env });
  onTestFinished(() => editor.close());
  const { page } = editor;
  const press = (name) => editor.webview().getByRole('button', { name, exact: true }).click();
  // The words after a marked line are drawn by a style rule.
  const marks = () =>
    page.locator('.view-line:visible span').evaluateAll((spans) =>
      spans.flatMap((span) => {
        const words = getComputedStyle(span, '::after').content;
        return words.includes('not tested')
          ? `${span.closest('.view-line').textContent.replace(/\s+/g, ' ').trim()} ${words}`
          : [];
      }),
    );

  await editor.openSidebar();
  await editor.row(/Add fees/).click();
  await editor.pageText('2 of 3 lines tested', 'src/fee.js:3 with 7 changed to 8, every test passes');
  await press('Show changes');
  await eventually(marks).toEqual(['return 7; "not tested"']);
  await editor.screenshot('lines-diff');

  await editor.closeEditors();
  await editor.row(/Add fees/).click();
  await press('src/fee.js:3');
  await editor.typingIn('src/fee.js');
  await eventually(marks).toEqual(['return 7; "not tested"']);
  await page.keyboard.press('ControlOrMeta+Home');
  await page.keyboard.insertText('\n');
  await page.keyboard.press('ControlOrMeta+s');
  await eventually(marks).toEqual(['return 7; "not tested (stale)"']);
  await page.locator('.view-line:visible', { hasText: 'return 7' }).getByText('7').hover();
  const link = page.locator('.monaco-hover:visible').getByText('Have an agent test this');
  await link.waitFor();
  await editor.screenshot('lines-file');

  await link.click();
  await editor.answer('Start');
  await editor.pageText(/SHIP/i, /test src\/fee\.js:4/);
  expect(user.launches('claude')[1].brief).toContain('`src/fee.js:4`: with 7 changed to 8');
  await eventually(marks).toEqual([]);
  expect(project.has('test/refund.test.js')).toBe(true);
});
