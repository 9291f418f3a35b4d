import { until } from '../support/until.mjs';

/** The Cockpit view and its status bar item. */
export function cockpitView({ page, palette, pressOnHover }) {
  const tree = page.getByRole('tree', { name: 'Cockpit' });
  const row = (text) => tree.getByRole('treeitem').filter({ hasText: text });
  return {
    open: () => palette('Cockpit: Focus on Cockpit View'),
    row,
    status: page.locator('[id$="harnessCockpit.health"]'),
    pressTitle: (action) => pressOnHover(tree, action, page.locator('.pane-header')),
    press: (text, action) => pressOnHover(row(text).first(), action),
  };
}

export const activeTab = ({ page }, name) =>
  page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();

// The tree is clean for a moment between a close's two commits too.
export const cleanTree = (project) =>
  until(
    () =>
      project.git('log', '-1', '--format=%s').startsWith('chore(cockpit)') &&
      project.git('--no-optional-locks', 'status', '--porcelain') === '',
    'a closed session and a clean tree',
  );

/** Types at the end of a line of the active editor. */
export async function typeAt(editor, line, text) {
  const { page } = editor;
  await editor.goToLine(line);
  await page.keyboard.press('End');
  await page.keyboard.insertText(text);
}
