import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openJournal, settleClose } from '../../src/cockpit/close/journal';
import { stateFolder } from '../../src/files/state-folder';
import { repository, scratch } from '../support/sandbox';

// Above any process id that a system gives out.
const pid = 2 ** 31 - 1;

function interrupted(written) {
  const project = repository({ 'now.md': 'old' });
  const env = { ...process.env, XDG_STATE_HOME: scratch('state') };
  openJournal(project.root, env);
  const closing = path.join(stateFolder(env), 'closing');
  const journal = path.join(closing, fs.readdirSync(closing)[0]);
  const entry = (change) => ({
    pid,
    head: project.git('rev-parse', 'HEAD'),
    files: ['now.md'],
    edit: {
      title: 'Close',
      root: project.root,
      files: [{ file: 'now.md', before: 'old', encoding: 'latin1', ...change }],
    },
  });
  const text = written((change) => JSON.stringify(entry({ after: 'new →', ...change })));
  fs.writeFileSync(journal, text);
  project.write({ 'now.md': 'new →' });
  return { project, journal, text, settle: () => settleClose(project.root, env) };
}

test('a sound journal is rolled back, even with a character that its encoding cannot hold', async () => {
  const { project, journal, settle } = interrupted((entry) => entry());
  expect(await settle()).toContain('rolled back');
  expect([project.read('now.md'), fs.existsSync(journal)]).toEqual(['old', false]);
});

test('an empty journal is a close that wrote nothing', async () => {
  expect(await interrupted(() => '').settle()).toContain('written nothing');
});

test.each([
  ['cut short', (entry) => entry().slice(0, -9), 'is damaged.'],
  ['no object', () => 'null', 'is damaged.'],
  ['of an unknown encoding', (entry) => entry({ encoding: 'ebcdic' }), 'at "edit.files.0.encoding"'],
  ['without its list of files', (entry) => entry().replace('"files":["now.md"],', ''), 'is damaged.'],
])('a journal that is %s is named, and nothing is touched', async (_, written, cause) => {
  const { project, journal, text, settle } = interrupted(written);
  const error = await settle().catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'unreadable', message: expect.stringContaining(cause) });
  expect(error.message).toContain(journal);
  expect([project.read('now.md'), fs.readFileSync(journal, 'utf8')]).toEqual(['new →', text]);
});
