import { expect, test } from 'vitest';
import { html } from '../src/editor/shell/html';
import { inlineProse, prose } from '../src/editor/shell/prose';

test("an agent's emphasis, code, lists and headings are rendered", () => {
  const { markup } = prose('It is **wrong** in `a < b`:\n\n## Why\n\n- one\n\n```js\nif (a) {}\n```', '', html`Judge.`);
  expect(markup).toContain('<p><strong>Judge.</strong> It is <strong>wrong</strong> in <code>a &lt; b</code>');
  expect(markup).toMatch(/<p><strong>Why<\/strong><\/p>.*<li>one<\/li>.*<pre><code[^>]*>if \(a\) \{\}/s);
});

test.each([
  '<img src=x onerror=alert(1)>',
  '![a](https://example.com/a.png) [b](command:x) <https://example.com> https://example.com',
  '[a]: https://example.com\n\n[a]',
  '```"><script>\nx\n```',
])('%s makes no HTML, image or link', (text) => {
  const tags = prose(text).markup.match(/(?<=<)\w+/g);
  expect(['div', 'p', 'pre', 'code']).toEqual(expect.arrayContaining(tags));
});

test.each(['__init__.py and _private_', 'C:\\temp\\*.txt', 'a * b * c', '[1](2)'])(
  '%s stays as it was written',
  (text) => {
    expect(inlineProse(text).markup).toBe(text);
  },
);
