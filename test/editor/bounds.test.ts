import { expect, test } from 'vitest';
import { addSettings } from '../agents/lived-in';
import { healthy } from '../cockpit/project';
import { reports } from '../support/answers.mjs';
import { folder } from '../support/sandbox';
import { editorFixture } from './fixture';

const fixture = editorFixture(() => {
  const project = healthy();
  project.write({ 'test/total.test.js': "require('node:test')('it loads', () => void require('../src/total.js'));\n" });
  return { project, config: '[defaults]\nimplement = "claude"\ncode-review = "codex"\n' };
});

test('the profile is changed in one list, and a refused command is allowed', async () => {
  const { editor, project, claude, env } = fixture;
  addSettings(folder({}, env.HOME), '.claude/settings.json', { sandbox: { enabled: false } });
  const generate = { sh: `node -e "require('fs').writeFileSync('notes.txt', 'Made')"` };
  claude.script([generate, ...reports('VERDICT: BLOCKED, I may not run the generator')]);
  await editor.palette('Cockpit: Implement slice');
  await editor.pick('Phase 2');
  await editor.answer('Change…');
  await editor.pickRows.filter({ hasText: 'gate: node --test' }).waitFor();
  await editor.screenshot('bounds-profile');
  await editor.pick('Done');
  await editor.answer('Approve');
  await editor.dialog.getByText('The task mentions').waitFor();
  await editor.screenshot('bounds-start');
  await editor.answer('Start');
  await editor.pageText(/Refused commands.*writeFileSync/s);
  await editor.screenshot('bounds-refused');

  const workflow = { write: project.at('.github/workflows/ci.yml'), content: 'on: push\n' };
  claude.script([generate, workflow, ...reports('VERDICT: DONE\n\nDONE\n- `notes.txt`: made\n\n$ALL_DONE')]);
  await fixture.editor.press('Allow and continue');
  await editor.dialog.getByText('writeFileSync').waitFor();
  await editor.screenshot('bounds-allow-command');
  await editor.answer('Allow and continue');
  await editor.pageText(/changed guarded files/);
  expect(project.read('notes.txt')).toBe('Made');
});

test('a changed CI file is accepted from the verdict', async () => {
  const { editor, runs } = fixture;
  await editor.screenshot('bounds-guarded');
  await fixture.editor.press('Accept paths');
  await editor.pickRows.filter({ hasText: 'ci.yml' }).waitFor();
  await editor.screenshot('bounds-accept');
  await editor.page.keyboard.press('Enter');
  await editor.pageText(/you accepted \.github/);
  await editor.screenshot('bounds-accepted');
  expect((await runs())[0].recommendation).toBe('ship');
});

test('code that git ignores is named to the user, and a reviewer rules on it', async () => {
  const { editor, project, claude, codex, runs } = fixture;
  codex.script([
    ({ exchange }) => ({ read: `${exchange}/changes.diff` }),
    ...reports('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS'),
  ]);
  project.write({ '.gitignore': 'build/\n' });
  project.commit('Ignore builds');
  const files = ['src/build/tool.js', 'docs/tool.md'];
  claude.script([
    ...files.map((file) => ({ write: project.at(file), content: '// A tool.\n' })),
    ...reports('VERDICT: DONE\n\nDONE\n- `docs/tool.md`: made\n\n$ALL_DONE'),
  ]);
  await editor.palette('Cockpit: Implement slice');
  await editor.pick('Phase 2');
  await editor.answer('Start');
  await editor.pageText(/src\/build\/tool\.js, which git ignores/, /VERDICT: GO/);
  await editor.screenshot('bounds-hidden');
  expect(JSON.stringify(codex.requests.at(-1).body)).toContain('the commit lacks them: src/build/tool.js');
  expect((await runs())[0].recommendation).toBe('ship');
});
