import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { compareAddress, remoteFor } from '../../src/jobs/pull-request/remote';
import { adviceFor } from '../../src/model/errors';
import { inert } from '../../src/model/inert';
import { reviews, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { folder, repository } from '../support/sandbox';
import { builds, night, sliceOf } from './run-support';

/** Keeps one request in a file, as the host would. */
const GH = `#!/usr/bin/env node
const fs = require('node:fs');
const [file, args] = [process.argv[1] + '.json', process.argv.slice(2)];
const after = (flag) => args[args.indexOf(flag) + 1];
if (args[1] === 'view') fs.existsSync(file) ? console.log(fs.readFileSync(file, 'utf8')) : process.exit(1);
else if (args[1] === 'create' && fs.existsSync(file)) process.exit(1);
else {
  const url = 'https://example.com/pull/7';
  fs.writeFileSync(file, JSON.stringify({ url, state: 'OPEN', title: after('--title'), body: fs.readFileSync(after('--body-file'), 'utf8') }));
  console.log(url);
}
`;

async function shipped(reviewers = {}) {
  const loud = [
    write('src/prices.js'),
    done('DONE\n- `src/prices.js`: fixes #12 in `<Price>`, as **@maintainer** asked\n\nLEFT UNDONE\n- Refunds'),
  ];
  const made = await night(
    { prices: [], tax: [] },
    { writers: { prices: [loud, builds('prices', 'euros\n')] }, reviewers },
  );
  const { project, user } = made;
  const remote = folder();
  remote.git('init', '-q', '--bare', '-b', 'main');
  project.commit('Plan');
  project.git('remote', 'add', 'origin', remote.root);
  project.git('push', '-q', 'origin', 'main');
  const gh = path.join(user.env.PATH.split(path.delimiter)[0], 'gh');
  // The machine's own must not be found behind it.
  for (const name of ['gh', 'glab'])
    fs.rmSync(path.join(user.env.PATH.split(path.delimiter)[1], name), { force: true });
  return { ...made, remote, gh, queue: await made.run(), pr: (...args) => made.cockpit('queue', 'pr', ...args) };
}

describe.skipIf(windows).concurrent('a pull request', { timeout: 180_000 }, () => {
  test('is pushed only after a yes that names the remote, and doing it again updates it', async () => {
    const { pr, remote, project, gh, queue, cockpit } = await shipped();
    fs.writeFileSync(gh, GH, { mode: 0o755 });
    const onHost = () => JSON.parse(fs.readFileSync(`${gh}.json`, 'utf8'));
    const main = project.git('rev-parse', 'HEAD');
    expect((await pr()).error).toMatchObject({ code: 'ask', message: expect.stringContaining('to origin?') });
    expect((await pr('--dry-run')).result).toBe('ready');
    expect(remote.git('branch', '--list')).toBe('* main');

    const branch = 'prices-and-1-more';
    expect(await pr('--yes')).toMatchObject({
      result: 'opened',
      branch,
      base: 'main',
      url: 'https://example.com/pull/7',
    });
    const { body } = onHost();
    expect(body).toMatch(
      /What changes.*prices.*Why: Build the prices part.*What to look at.*Refunds.*Evidence.*sh lint\.sh/s,
    );
    expect(body).toMatch(/ in `<Price>`, as @\W?maintainer asked/);
    expect(body + remote.git('log', branch)).not.toMatch(/#12|@maintainer/);
    const first = remote.git('rev-parse', branch);
    expect((await pr('--yes')).result).toBe('updated');
    expect(remote.git('rev-parse', branch)).toBe(first);

    await cockpit('runs', 'continue', sliceOf(queue, 'prices').runId, '--message', 'Use euros');
    fs.writeFileSync(`${gh}.json`, JSON.stringify({ ...onHost(), body: 'My own words' }));
    expect(await pr('--yes')).toMatchObject({
      result: 'updated',
      branch,
      notes: [expect.stringContaining('was edited')],
    });
    expect([remote.git('show', `${branch}:src/prices.js`), onHost().body]).toEqual(['euros', 'My own words']);
    expect([project.git('rev-parse', 'HEAD'), project.git('status', '--porcelain')]).toEqual([main, '']);

    project.git('merge', '-q', '--ff-only', branch);
    expect((await cockpit('queue', 'land', '--yes')).result).toBe('already-landed');
  });

  test.for(['--no-ff', '--squash'])('has landed, with its findings, once it is merged with %s', async (how) => {
    const reviewers = { tax: [reviews('GO', [finding('Terse', 'src/tax.js:1', 'tax', 'low')])] };
    const { pr, project, queue, cockpit } = await shipped(reviewers);
    const { branch } = await pr('--yes');
    for (const lookedAt of [branch, queue.branch]) {
      project.git('switch', '-q', lookedAt);
      expect((await cockpit('runs', 'show', queue.id)).landed).toEqual([]);
    }
    project.git('switch', '-q', 'main');
    project.git('merge', '-q', how, '--no-commit', branch);
    project.commit('Merge the request');
    expect((await cockpit('findings')).findings).toMatchObject([{ title: 'Terse' }]);
    expect((await cockpit('runs', 'show', queue.id)).landed).toMatchObject([{ into: 'main' }, { into: 'main' }]);
  });

  test('that is merged as it first was leaves a later rework out, and Discard names that', async () => {
    const { pr, project, queue, cockpit } = await shipped();
    const { branch } = await pr('--yes');
    const reworked = await cockpit('runs', 'continue', sliceOf(queue, 'prices').runId, '--message', 'Use euros');
    project.git('merge', '-q', '--squash', branch);
    project.commit('Merge the request');
    const { notes } = await cockpit('queue', 'land', '--yes');
    expect(notes).toEqual([expect.stringContaining(sliceOf(reworked, 'prices').workCommit.slice(0, 12))]);
    expect((await cockpit('runs', 'show', queue.id)).landed).toMatchObject([{ prompt: sliceOf(queue, 'tax').prompt }]);
    expect((await cockpit('queue', 'discard', '--dry-run')).lost.shipped).toMatchObject([{ title: 'prices' }]);
  });

  test('describes the slices that have landed too, until the remote has them', async () => {
    const { pr, project, cockpit } = await shipped();
    await cockpit('queue', 'land', '--through', 'prices', '--yes');
    expect((await pr('--dry-run')).body).toMatch(/prices.*tax.*Refunds/s);
    project.git('push', '-q', 'origin', 'main');
    expect((await pr('--dry-run')).body).not.toContain('prices');
  });

  test("with no CLI it gives the text; a failed push loses nothing, and a teammate's commit is never replaced", async () => {
    const { pr, remote, project, queue, cockpit } = await shipped();
    remote.write({ 'hooks/pre-receive': '#!/bin/sh\necho closed for the night >&2; exit 1\n' });
    fs.chmodSync(remote.at('hooks/pre-receive'), 0o755);
    expect((await pr('--yes', '--branch', 'team/prices')).error.message).toMatch(
      /local branch team\/prices.*closed for the night/s,
    );
    expect(project.git('show', 'team/prices:src/tax.js')).toBe('tax');

    fs.rmSync(remote.at('hooks/pre-receive'));
    expect((await pr('--dry-run')).notes[0]).toMatch(/^Opens a pull request/);
    expect(await pr('--yes')).toMatchObject({
      result: 'pushed',
      branch: 'team/prices',
      body: expect.stringContaining('What changes'),
    });
    const theirs = remote.git('commit-tree', '-p', 'team/prices', '-m', 'Mine', 'team/prices^{tree}');
    remote.git('update-ref', 'refs/heads/team/prices', theirs);
    await cockpit('runs', 'continue', sliceOf(queue, 'prices').runId, '--message', 'Use euros');
    expect((await pr('--yes')).error.message).toContain('Somebody else has pushed');
    expect(remote.git('rev-parse', 'team/prices')).toBe(theirs);
  });
});

test.each([
  ['git@github.com:shop/app.git', 'https://github.com/shop/app/compare/main...a/b?expand=1'],
  ['https://me:secret@github.com/shop/app', 'https://github.com/shop/app/compare/main...a/b?expand=1'],
  [
    'ssh://git@gitlab.example.com:22/a/b/app.git',
    expect.stringContaining('https://gitlab.example.com/a/b/app/-/merge_requests/new?'),
  ],
  ['../app.git', undefined],
])('the remote %s is compared at its own address', async (url, expected) => {
  const project = repository();
  project.git('remote', 'add', 'upstream', url);
  const remote = await remoteFor(project, 'main');
  expect([compareAddress(remote, 'main', 'a/b'), remote.url.includes('secret')]).toEqual([expected, false]);
});

test('of several remotes a person picks one, and a script is told how to name it', async () => {
  const project = repository();
  for (const name of ['fork', 'team']) project.git('remote', 'add', name, `../${name}.git`);
  const asking = (ask) => remoteFor({ root: project.root, ask }, 'main');
  expect((await asking({ interactive: true, choose: async (_, [, { value }]) => value })).name).toBe('team');
  expect(adviceFor(await asking({ interactive: false }).catch((error) => error), 'terminal')).toMatch(
    /fork, team.*--remote/,
  );
});

test("an agent's text names no issue, person or command, and keeps its packages and addresses", () => {
  for (const text of [
    'Closes #1',
    'fixes a/b#2',
    'GH-3',
    'see !4',
    '@all',
    '@shop/maintainers',
    '/close',
    'fixes https://x.io/a/b/issues/5',
  ])
    expect(inert(text)).not.toBe(text);
  expect(inert('Adds @types/node, for me@example.com, in #fff')).toBe('Adds @types/node, for me@example.com, in #fff');
});
