import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { windows } from '../../support/platform';
import { repository } from '../../support/sandbox';
import { filesUnder, finding, READ, report, scene } from './support';

const NAMES = [
  '$(touch ran).ts',
  '`touch ran`;a.ts',
  '--output=ran',
  '-rf',
  '<img src=x>.ts',
  '\x1b]0;t\x07.ts',
  'a\nSHIP b.ts',
];
const BRANCH = '$(touch$IFS"ran")<b>x</b>';
const HOSTILE =
  '<script>alert(1)</script> [go](command:run) ![i](https://example.com/i.png) www.example.com @someone \x1b[2J \x9b31m \u202e $(touch ran)';

test.skipIf(windows)('file names, branch names and reports are only ever text', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.git('switch', '-qc', BRANCH);
  project.commit(HOSTILE, Object.fromEntries(NAMES.map((name) => [name, 'const risky = true;\n'])));
  const findings = NAMES.slice(0, 5).map(
    (name) => `${finding(`${name}:1`, 'const risky = true;', HOSTILE)} ${HOSTILE}`,
  );
  const text = `${report('NO-GO', ...findings).replace(/none\n$/, '')}${HOSTILE}\n# Heading\n`;
  const { cockpit, user } = scene([READ, { text: HOSTILE }, { report: text }], { project });

  const first = await cockpit('review', '--base', 'main', `--question=-${HOSTILE}`);
  const [markdown, json, sarif] = await Promise.all(
    ['markdown', 'json', 'sarif'].map((format) => cockpit('runs', 'show', 'last', '--format', format)),
  );
  const dry = await cockpit('review', '--dry-run', '--whole', '--', ...NAMES);
  const list = await cockpit('runs');
  for (const { stdout, stderr } of [first, markdown, json, sarif, dry, list])
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]|\u202e|^SHIP/mu);

  expect(dry.code).toBe(0);
  expect(json.json.subject.files.map(({ path }) => path).sort()).toEqual(NAMES.toSorted());
  expect(json.json.asked).toContain(BRANCH);
  expect(json.json.findings[0]).toMatchObject({ file: NAMES[0], location: 'matches' });
  const html = new MarkdownIt({ html: true, linkify: true }).render(markdown.stdout);
  const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag));
  expect([...tags].sort()).toEqual(['h2', 'h3', 'h4', 'li', 'p', 'strong', 'ul']);
  expect(html).toContain('&lt;script&gt;alert(1)&lt;/script&gt;');

  expect(user.launches('codex')[0].args.join(' ')).not.toMatch(/touch|--output/);
  const everything = [project.root, user.env.HOME, user.env.TMPDIR].flatMap(filesUnder);
  expect(everything.filter((file) => file.endsWith('/ran'))).toEqual([]);
});
