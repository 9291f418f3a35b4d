// The parts of the editor layer that need no editor.
import { expect, test } from 'vitest';
import { html } from '../src/editor/shell/html';
import { plain } from '../src/editor/shell/plain';
import { Refresher } from '../src/editor/shell/refresher';

test('a page escapes everything but its own markup, in text and in attributes', () => {
  const name = '"><img src=x>\x1b[2J';
  expect(html`<p title="${name}">${[name, html`<b>${0}</b>`, false, undefined]}</p>`.markup).toBe(
    '<p title="&#34;&#62;&#60;img src=x&#62;\ufffd[2J">&#34;&#62;&#60;img src=x&#62;\ufffd[2J<b>0</b></p>',
  );
});

test('a file name makes no link or icon in a notification', () => {
  const shown = plain('[Run](command:workbench.action.quit) $(zap) (1 file)');
  expect(shown).not.toMatch(/\]\(|\$\(/);
  expect(shown.replaceAll('\u2060', '')).toBe('[Run](command:workbench.action.quit) $(zap) (1 file)');
});

test('requests that come during a refresh are folded into one more, and a failure stops nothing', async () => {
  const errors = [];
  let runs = 0;
  let later = [];
  const refresher = new Refresher(
    async () => {
      if (++runs > 1) return;
      await Promise.resolve();
      later = [refresher.now(), refresher.now(), refresher.now()];
      throw new Error('first');
    },
    (error) => errors.push(error.message),
  );
  await refresher.now();
  await Promise.all(later);
  expect({ runs, errors }).toEqual({ runs: 2, errors: ['first'] });
});
