import fc from 'fast-check';
import { expect, test } from 'vitest';
import { setFields } from '../../src/cockpit/edit/fields';
import { pushUpdated, setAction, setFocus } from '../../src/cockpit/edit/now-page';
import { addRow } from '../../src/cockpit/edit/roadmap-page';
import { inspectCockpit } from '../../src/cockpit/inspect';
import { fieldText, readFrontMatter } from '../../src/cockpit/read/front-matter';
import { diskSource } from '../../src/cockpit/read/source';
import { splitLines } from '../../src/model/lines';
import { healthy, LAST_LOG, NEXT, STATE } from './project';

const runs = { seed: 7, numRuns: 400 };
const PIECES = [
  ...'\n\n\n\r \t|#>"\'[]{},:\\`*<(',
  '\r\n',
  '---\n',
  '```\n',
  '- ',
  '<!--',
  '-->',
  'status: ',
  '## Focus\n',
  '## Backlog\n',
  '|a|b|\n|-|-|\n',
  '> Updated ',
  'null',
  '1e9',
  'é',
];
const noise = fc.array(fc.constantFrom(...PIECES), { maxLength: 25 }).map((pieces) => pieces.join(''));

const project = healthy();
const FILES = [STATE, NEXT, LAST_LOG, 'cockpit/now.md', 'cockpit/roadmap.md'];

function inspectWith(file, text) {
  const disk = diskSource(project.root);
  const source = { ...disk, read: (path) => (path === file ? text : disk.read(path)) };
  return inspectCockpit(project.location, { source, trusted: false });
}

test('a damaged file gives findings on lines that exist, and never a crash', async () => {
  const damaged = fc.asyncProperty(
    fc.constantFrom(...FILES),
    fc.nat(450),
    fc.nat(30),
    noise,
    async (file, at, cut, added) => {
      const text = project.read(file).slice(0, at) + added + project.read(file).slice(at + cut);
      const { check } = await inspectWith(file, text);
      for (const { line } of check.findings.filter((finding) => finding.file === file))
        expect(splitLines(text)[line - 1]).toBeDefined();
      if (file === STATE && check.ok) expect(JSON.parse(text)).toBeTypeOf('object');
    },
  );
  await fc.assert(damaged, runs);
});

test('a front matter value reads back as it was set', () => {
  const value = fc.string({ minLength: 1 });
  fc.assert(
    fc.property(value, value, (first, second) => {
      const text = setFields(setFields('# Title\n', { status: first }), { status: second });
      expect(fieldText(readFrontMatter(text), 'status')).toBe(second);
    }),
    runs,
  );
});

test('a page of any shape takes its edits', () => {
  fc.assert(
    fc.property(noise, (text) => {
      expect(setAction(setFocus(pushUpdated(text, '2026-01-01', 'note'), 'FOCUS'), '1 hour', 'ACT')).toMatch(
        /^(?=.*FOCUS)(?=.*ACT)/s,
      );
      expect(addRow(text, 'backlog', { cells: { title: 'ITEM' }, item: 'ITEM', heading: 'Backlog' })).toContain('ITEM');
    }),
    runs,
  );
});

test.each([' ', '[', '(', '`', '*', '|', '"', '-', '<', 'a', '\n', '## Next\n', '- x\n', '](', 'k: v\n'])(
  'a very long run of %j is read to its end',
  async (piece) => {
    const run = piece.repeat(100_000 / piece.length);
    for (const [file, text] of [
      ['cockpit/roadmap.md', `## Next\n- a${run}b\n\n|Item|Prompt|\n|-|-|\n|a${run}b|a${run}b|\n<<<<<<< x`],
      [NEXT, `---\nstatus: queued\nsession_log: [a${run}b\nx: a${run}b#\n---\n${run}b\n<<<<<<< x`],
    ]) {
      const { check } = await inspectWith(file, text);
      expect(check.findings).toContainEqual(expect.objectContaining({ rule: 'IO-003', line: splitLines(text).length }));
    }
  },
);
