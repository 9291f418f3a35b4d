import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { reportFailure } from '../src/editor/shell/failures';
import { agreedModel, editorModels } from '../src/editor/shell/models';
import { stackOf } from '../src/files/stack';
import { installedBackends } from '../src/jobs/setup/pick-backend';
import { answering, shop } from './jobs/writing/support';
import { checkout } from './support/sandbox';
import { standIn } from './support/stand-in';

const editor = vi.hoisted(() => ({ window: { showErrorMessage: vi.fn() }, lm: undefined }));
vi.mock('vscode', () => editor);

test('with no agent CLI, the editor says so in one sentence, and Doctor lists where we looked', async () => {
  const [user, project] = [standIn({}), shop()];
  const error = await answering(user, project)
    .then(installedBackends)
    .catch((thrown) => thrown);
  await reportFailure(error, { warn() {} });
  const [message, ...buttons] = editor.window.showErrorMessage.mock.lastCall;
  expect(error.code).toBe('not-installed');
  expect(message).toMatch(/^No agent CLI[^.\n]*\.$/);
  expect(buttons.map(({ title }) => title)).toEqual(['How to install', 'Open config.toml']);
  expect((await user.cockpit(project, 'doctor')).stdout).toContain('We looked in:');
});

test("the editor's model is used unasked only when it was picked and allowed, and may be missing", async () => {
  expect(await editorModels()).toEqual([]);
  const models = ['first', 'second'].map((vendor) => ({ vendor, id: 'judge' }));
  editor.lm = { selectChatModels: async () => models };
  const extension = (chosen, allowed) => ({
    globalState: { get: () => chosen },
    languageModelAccessInformation: { canSendRequest: () => allowed },
  });
  expect(await agreedModel(extension(undefined, true))).toBeUndefined();
  expect(await agreedModel(extension('second/judge', undefined))).toBeUndefined();
  expect(await agreedModel(extension('second/judge', true))).toBe(models[1]);
});

test('a stack names source files, not places in the bundle', () => {
  const bundle = path.join(checkout, 'dist', 'runner.js');
  const stack = `Error: odd\n    at x (${bundle}:2:1)\n    at /elsewhere/other.js:1:1`;
  expect(stackOf(Object.assign(new Error('odd'), { stack }))).toMatch(
    /^Error: odd\n {4}at x \((src|node_modules)\/[^()]+:\d+\)\n {4}at \/elsewhere\/other\.js:1:1$/,
  );
});
