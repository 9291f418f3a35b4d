import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { endsOf } from '../../src/backends/tools';
import { frozenChange, giveParts } from '../../src/engine/agent/frozen-change';
import { freeze } from '../../src/git/freeze';
import { changeOf } from '../../src/verdict/coverage/change';
import { Coverage } from '../../src/verdict/coverage/coverage';
import { readTheChange } from '../../src/verdict/coverage/review';
import { windows } from '../support/platform';
import { repository, scratch } from '../support/sandbox';

const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('');
const module = (name, edited = []) =>
  lines(300, (n) =>
    n % 10 === 0 ? '}' : `  const ${name}${n} = ${edited.includes(n) ? 'changed' : 'compute'}(${n});`,
  );

/** A frozen change, and a way to see what comes of some commands. $X is its folder. */
async function reviewOf(project, target = { kind: 'uncommitted' }) {
  const exchange = scratch('exchange');
  const subject = await freeze({ root: project.root, git: true }, target, exchange);
  const change = frozenChange(subject, exchange);
  giveParts(change, exchange);
  const after = (commands, shown = (output) => output) => {
    const coverage = new Coverage(change, subject, { project: project.root, exchange });
    for (const detail of [commands].flat(2).map((command) => command.replaceAll('$X', exchange))) {
      const { stdout, status } = spawnSync('sh', ['-c', detail], {
        cwd: project.root,
        encoding: 'utf8',
        maxBuffer: 1e8,
      });
      coverage.see({ action: 'run', detail, paths: [] }, { ok: status === 0, output: shown(stdout) });
    }
    return { ...readTheChange(coverage), unread: coverage.unread(), coverage };
  };
  return { after, change, exchange, parts: change.parts.map((_, at) => `cat $X/part-${at + 1}.diff`) };
}

describe.skipIf(windows)('what reaches the model', async () => {
  const project = repository({ 'src/a.js': module('a'), 'src/b b.js': module('b'), 'other.js': module('o') });
  project.commit('An earlier change', { 'other.js': module('o', [41]) });
  project.write({
    'src/a.js': module('a', [41, 255]),
    'src/b b.js': module('b').replace('  const b77 = compute(77);\n', ''),
  });
  const { after } = await reviewOf(project);

  test.each([
    'cat $X/changes.diff',
    'cat $X/part-1.diff',
    'cd $X && nl -ba changes.diff',
    'git diff',
    'git diff -U0',
    'git diff -U40 --color=always',
    'git diff --exit-code',
    'cat src/*.js',
    'for f in $X/files/src/*; do cat -n "$f"; done',
    'grep -n "" src/a.js "src/b b.js"',
    'sed -n "30,50p;250,260p" src/a.js; sed -n 70,90p "src/b b.js"',
    'awk \'{ print NR ": " $0 }\' $X/changes.diff',
    'git -c diff.mnemonicPrefix=true diff',
    'git diff --no-prefix',
    'git show HEAD; cat src/*.js',
    'git show HEAD; nl -ba src/a.js; nl -ba "src/b b.js"',
    [['head -12 $X/changes.diff', 'tail -n +13 $X/changes.diff']],
  ])('all of it, with %j', (commands) => {
    expect(after(commands)).toMatchObject({ result: 'passed', detail: 'read 2 of 2 files' });
  });

  test.each([
    ['cat src/a.js', ['src/b b.js']],
    ['git diff -- "src/b b.js"', ['src/a.js']],
    ['head -100 src/a.js; cat "src/b b.js"', ['src/a.js']],
    ['git diff | grep -v "^+.*a255"', ['src/a.js']],
  ])('part of it, with %j', (command, unread) => {
    expect(after(command)).toMatchObject({ result: 'not-run', unread, detail: expect.stringContaining(unread[0]) });
  });

  test.each([
    'head -5 $X/changes.diff',
    'git diff --stat',
    'git diff --cached',
    'git show HEAD',
    'git show HEAD:src/a.js',
    'cat $X/changes.diff | wc -l',
    'cat $X/changes.diff > /dev/null',
    'grep -l changed src/a.js',
    'grep -n b78 "src/b b.js"',
    'cat other.js',
    'true || cat src/a.js',
  ])('none of it, with %j', (command) => expect(after(command).result).toBe('failed'));

  test.each([
    ['passed', 'cat $X/changes.diff'],
    ['passed', 'cd src && cat a.js "b b.js"'],
    ['not-run', 'cat $X/files/src/a.js'],
    ['not-run', 'head -5 $X/changes.diff'],
    ['not-run', 'cat $X/changes.diff | wc -l'],
    ['not-run', 'git diff'],
    ['failed', 'cat other.js'],
  ])('where results are not shown, it is %s with %j', (result, command) => {
    expect(after(command, () => undefined).result).toBe(result);
  });

  test('a secret that the CLI masks does not leave its line unread', () => {
    expect(after('git diff', (output) => output.replace('changed(41)', '******')).result).toBe('passed');
  });

  test('one of 40 files that are all alike is one of 40, and all of them are all', async () => {
    const each = (text) => Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`src/f${at}.js`, text]));
    const many = repository(each('export const value = compute(1);\n'));
    many.write(each('export const value = compute(2);\n'));
    const { after } = await reviewOf(many);
    expect(after(Array(3).fill('cat src/f1.js')).detail).toMatch(/^the reviewer read 1 of 40 files.*src\/f0\.js/);
    expect(after('git diff src/f1.js src/f11.js').unread).toHaveLength(38);
    expect([after('cat src/*').result, after('git diff').result]).toEqual(['passed', 'passed']);
  });

  test('a diff that the CLI cuts short is not read, and its parts are', async () => {
    const large = repository({ 'a.txt': '' });
    large.write(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`m${at}.js`, module(`m${at}x`)])));
    const { after, parts } = await reviewOf(large);
    const asCodex = (output) => endsOf(output, 38_000);
    const cut = after('cat $X/changes.diff', asCodex);
    expect(cut.unread.length).toBeGreaterThan(20);
    expect(after(parts, asCodex).result).toBe('passed');
    const rest = cut.coverage.unreadParts().map((number) => parts[number - 1]);
    expect(rest.length).toBeLessThan(parts.length);
    expect(after(['cat $X/changes.diff', ...rest], asCodex).result).toBe('passed');
    expect(after('cat $X/changes.diff', () => undefined).result).toBe('not-run');
  });

  test('a very long line is read whole, or in its pieces, and not when it is cut', async () => {
    const wide = repository({ 'a.txt': '' });
    wide.write({ 'data.js': `${lines(2000, (n) => `value${n},`).replaceAll('\n', ' ')}\n` });
    const { after, parts } = await reviewOf(wide);
    const clipped = (output) => output.replace(/^(.{2000}).+$/gm, '$1');
    expect([after('git diff --no-index /dev/null data.js'), after(parts, clipped)].map(({ result }) => result)).toEqual(
      ['passed', 'passed'],
    );
    expect(after('cat $X/changes.diff data.js', clipped).result).toBe('failed');
  });

  test('a deleted or renamed file counts by its name, and files as people save them are read', async () => {
    const odd = repository({ 'gone.js': module('g'), 'old.js': module('r'), 'blank.txt': 'a\n' });
    odd.git('mv', 'old.js', 'new.js');
    odd.git('rm', '-q', 'gone.js');
    const names = await reviewOf(odd);
    expect([names.after('git status --short').result, names.after('ls /').result]).toEqual(['passed', 'failed']);
    odd.write({
      'blank.txt': 'a\n\n\n',
      'crlf.txt': '\ufeffone\r\ntwo\r\n',
      'latin.txt': Buffer.from('café\nthé\n', 'latin1'),
      'wide.txt': Buffer.from('\ufeff日本語\n', 'utf16le'),
      'é "quoted".txt': 'no newline',
      'empty.txt': '',
    });
    const { after } = await reviewOf(odd);
    expect(after('cat $X/changes.diff', (output) => output.trimEnd()).detail).toBe('read 8 of 8 files');
  });

  test('a file that holds a diff is read like any other, and so is the last line of one that is read in pages', async () => {
    const patch = (edited) => `${module('p')}diff --git a/x b/x\n${module('q', edited)}`;
    const patched = repository({ 'fix.patch': patch([]) });
    patched.write({ 'fix.patch': patch([2, 200]), 'new.js': `${module('n')}export default n1;\n` });
    const { after } = await reviewOf(patched);
    const pages = ['sed -n 1,300p new.js', 'sed -n 301,600p new.js'];
    const inDiff = ['git diff | head -14', 'git diff -U1', 'cat new.js'];
    expect([after(['cat fix.patch', pages]).unread, after(inDiff).unread]).toEqual([[], []]);
    expect(after(['cat fix.patch', pages[0]]).unread).toEqual(['new.js']);
  });

  test('a search through very repetitive text does not read it, and its parts do', async () => {
    const data = repository({ 'a.txt': '' });
    data.write({ 'rows.json': lines(6000, (n) => (n % 2 ? '"ok": true,' : `"id": ${n % 6},`)) });
    const { after, parts } = await reviewOf(data);
    const results = ['grep ok rows.json', parts.slice(1), parts].map((commands) => after(commands).result);
    expect(results).toEqual(['failed', 'not-run', 'passed']);
  });

  test('a selection needs its own lines, and a whole file all of them', async () => {
    const selection = await reviewOf(project, { kind: 'files', paths: ['src/a.js'], lines: { start: 101, end: 102 } });
    const whole = await reviewOf(project, { kind: 'files', paths: ['src/a.js'] });
    const results = ({ after }) =>
      ['sed -n 101,102p src/a.js', 'head -90 src/a.js', 'cat $X/files/src/a.js'].map(
        (command) => after(command).result,
      );
    expect(results(selection)).toEqual(['passed', 'failed', 'passed']);
    expect(results(whole).slice(1)).toEqual(['not-run', 'passed']);
  });

  test("for a commit, today's file is not the change once it has moved on", async () => {
    const moved = repository({ 'a.js': module('a') });
    const rev = moved.commit('Change it', { 'a.js': module('a', [41]) });
    moved.commit('Change it back', { 'a.js': module('a') });
    const { after } = await reviewOf(moved, { kind: 'commit', rev });
    const results = [`git show ${rev}`, 'git diff HEAD', 'git show HEAD', 'cat a.js'].map(
      (command) => after(command).result,
    );
    expect(results).toEqual(['passed', 'failed', 'failed', 'failed']);
    expect(fs.existsSync(path.join(moved.root, 'part-1.diff'))).toBe(false);
  });
});

test('any change is cut into parts that arrive whole, and that hold all of it', () => {
  const line = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 40 }),
    fc.constantFrom('', '}', '語'.repeat(5000), 'x'.repeat(1801)),
  );
  fc.assert(
    fc.property(
      fc.array(fc.array(line, { minLength: 1, maxLength: 60 }), { minLength: 1, maxLength: 6 }),
      (contents) => {
        const files = contents.map((_, at) => ({ path: `f${at}`, status: 'added' }));
        const subject = { target: { kind: 'uncommitted' }, files };
        const diff = contents
          .map(
            (each, at) => `diff --git a/f${at} b/f${at}\n@@ -0,0 +1 @@\n${each.map((text) => `+${text}\n`).join('')}`,
          )
          .join('');
        const change = changeOf(subject, diff, (name) => contents[Number(name.slice(1))].join('\n'));
        const coverage = new Coverage(change, subject, { project: '/p', exchange: '/x' });
        for (const [at, rows] of change.parts.entries()) {
          const output = rows.map(({ text }) => `${text}\n`).join('');
          expect(Buffer.byteLength(output)).toBeLessThanOrEqual(16_000);
          expect(Math.max(...rows.map(({ text }) => text.length))).toBeLessThan(2000);
          coverage.see({ action: 'read', detail: '', paths: [`/x/part-${at + 1}.diff`] }, { ok: true, output });
        }
        expect(coverage.unread()).toEqual([]);
      },
    ),
    { seed: 11, numRuns: 60 },
  );
});
