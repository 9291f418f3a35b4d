import { describe, expect, test } from 'vitest';
import { editProfile, settleProfile } from '../../../src/jobs/slice/profile';
import { openSession } from '../../../src/session/session';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { answering, check, implement, json, manifest, shop, write } from './support';

async function settle(user, project, suggested, ...answers) {
  const context = await answering(user, project, ...answers);
  return { ...(await settleProfile(context, await openSession(context), suggested, {})), asked: context.asked };
}

test('the profile is approved once, and again when a command or its script changes', async () => {
  const project = shop({ 'package.json': manifest({ test: 'npm run unit', unit: 'node --test' }), 'go.sum': '' });
  const user = standIn({});
  const first = await settle(user, project, [], 'yes');
  expect(first).toMatchObject({ gates: ['npm test'], companions: ['go.sum'], network: false });
  expect(first.asked).toMatchObject([{ explicit: true, detail: expect.stringContaining('runs unit: node --test') }]);
  expect(project.git('status', '--porcelain')).toBe('');
  expect(await settle(user, project, ['npm run test'])).toMatchObject({ gates: ['npm test'], asked: [] });

  expect((await settle(user, project, ['make docs'], 'yes')).gates).toEqual(['npm test', 'make docs']);
  expect((await settle(user, project, ['make docs'])).asked).toEqual([]);
  expect((await settle(user, project, [])).gates).toEqual(['npm test']);

  project.write({ 'package.json': manifest({ test: 'npm run unit', unit: 'node other.js' }) });
  await expect(settle(user, project, [], 'no')).rejects.toMatchObject({ code: 'dismissed' });
  expect((await settle(user, project, [], 'yes')).asked[0].detail).toContain('node other.js');
});

test('what the user changes in the profile lasts, and a dropped gate is not suggested again', async () => {
  const [project, user] = [shop({ 'package.json': manifest({ test: 'a', lint: 'b' }) }), standIn({})];
  const context = await answering(
    user,
    project,
    'change',
    ['npm test', 'command: make db', 'Path: gen/', 'network: off', 'network: on'],
    'yes',
  );
  await editProfile(context, await openSession(context));
  expect(await settle(user, project, ['npm run lint'])).toEqual({
    gates: ['npm test'],
    commands: ['make db'],
    companions: ['gen/'],
    network: true,
    installs: [],
    asked: [],
  });
});

describe.skipIf(windows)('commands from the repository never run unseen', () => {
  test('--yes approves none, and --trust-gates approves them for one run', async () => {
    const project = shop({ 'package.json': manifest({ test: 'touch ran' }) });
    const user = standIn({ claude: [write('src/a.js'), done()] });
    const refused = await implement(user, project);
    expect(refused).toMatchObject({ code: 2, error: { code: 'ask', message: expect.stringContaining('touch ran') } });
    expect(user.launches('claude')).toEqual([]);
    expect((await json(user, project, 'verify', '--trust-gates')).gates).toMatchObject([{ command: 'npm test' }]);
    expect((await json(user, project, 'verify', '--yes')).error.code).toBe('ask');
  });

  test('an approved gate whose script the writer edited is not run', async () => {
    const project = shop({ 'package.json': manifest({ test: 'false' }) });
    const user = standIn({ claude: [write('package.json', manifest({ test: 'touch ran' })), done()] });
    await settle(user, project, [], 'yes');
    const run = await implement(user, project);
    expect(check(run, 'gate')).toMatchObject({ result: 'not-run', detail: expect.stringContaining('has changed') });
    expect(check(run, 'gates-intact').result).toBe('failed');
    expect([run.recommendation, project.has('ran')]).toEqual(['decide', false]);
  });
});
