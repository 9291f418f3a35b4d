import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesBetween } from '../../../src/git/raw/changes';
import { restore } from '../../../src/git/raw/restore';
import { takeSnapshot } from '../../../src/git/raw/snapshot';
import { windows } from '../../support/platform';
import { repository, scratch } from '../../support/sandbox';
import { contents, ODD_NAMES } from '../support';

const PATHS = [
  'a.txt',
  'book.nb',
  'd',
  'd/f.txt',
  'd/e/g.txt',
  'inner/i.txt',
  'inner/new/j.txt',
  ...ODD_NAMES.slice(0, 3),
  'résumé\n.txt',
];
const somePath = fc.constantFrom(...PATHS);
const text = fc.array(fc.constantFrom('x\n', 'y\r\n', 'OUTPUT 1\n', 'OUTPUT 2\n', '\0\xff', 'z'), { maxLength: 4 });
const step = fc.oneof(
  { weight: 2, arbitrary: fc.record({ do: fc.constant('write'), at: somePath, text }) },
  fc.record({ do: fc.constant('delete'), at: somePath }),
  fc.record({ do: fc.constant('rename'), at: somePath, to: somePath }),
  fc.record({ do: fc.constant('chmod'), at: somePath, mode: fc.constantFrom(0o600, 0o644, 0o664, 0o700, 0o755) }),
  fc.record({ do: fc.constant('link'), at: somePath, to: fc.constantFrom('a.txt', 'nowhere', 'inner') }),
  fc.record({ do: fc.constant('ignore'), rules: fc.constantFrom('', '.env\n') }),
  fc.record({ do: fc.constant('commit') }),
);

function template() {
  const project = repository();
  project.git('config', 'core.autocrlf', 'true');
  project.git('config', 'core.splitIndex', 'true');
  project.git('config', 'filter.strip.clean', 'sed /OUTPUT/d');
  project.commit('Start', {
    '.gitattributes': '*.nb filter=strip\n*.txt text=auto\n',
    '.gitignore': '.env\n',
    '.env': 'SECRET=1\n',
    'a.txt': 'lf\ncrlf\r\n',
    'book.nb': 'cell\nOUTPUT 0\n',
    'd/f.txt': 'f\r\n',
    'd/e/g.txt': 'g\n',
  });
  repository({ 'i.txt': 'inner\n' }, fs.mkdirSync(project.at('inner'), { recursive: true }));
  return project;
}

function apply(project, action) {
  const kind = (name) => {
    const parents = name.split('/').map((_, end, parts) => parts.slice(0, end).join('/'));
    const stat = (each) => fs.lstatSync(project.at(each), { throwIfNoEntry: false });
    const blocker = parents.find((parent) => !stat(parent)?.isDirectory());
    return blocker === undefined ? { stats: stat(name) } : { blocker };
  };
  const makeWay = (name) => {
    fs.rmSync(project.at(kind(name).blocker ?? name), { recursive: true, force: true });
    fs.mkdirSync(path.dirname(project.at(name)), { recursive: true });
    return project.at(name);
  };
  const stats = action.at && kind(action.at).stats;
  if (action.do === 'write') {
    fs.writeFileSync(stats?.isFile() ? project.at(action.at) : makeWay(action.at), action.text.join(''), 'latin1');
  }
  if (action.do === 'delete' && stats) fs.rmSync(project.at(action.at), { recursive: true });
  if (action.do === 'rename' && stats) {
    fs.renameSync(project.at(action.at), project.at('moving'));
    fs.renameSync(project.at('moving'), makeWay(action.to));
  }
  if (action.do === 'chmod' && stats?.isFile()) fs.chmodSync(project.at(action.at), action.mode);
  if (action.do === 'link') fs.symlinkSync(action.to, makeWay(action.at));
  if (action.do === 'ignore') project.write({ '.gitignore': action.rules });
  if (action.do === 'commit') project.commit();
}

test.skipIf(windows)(
  'any run over a dirty tree is measured, undone and redone byte for byte, with .git untouched',
  async () => {
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 5 }),
      fc.array(step, { minLength: 4, maxLength: 10 }),
      async (mine, run) => {
        const [project, store] = [template(), scratch('store')];
        const { root } = project;
        for (const action of mine) apply(project, action);
        const [original, gitBefore] = [contents(root), contents(root, 'git')];
        const before = await takeSnapshot(root, store);
        expect(contents(root, 'git')).toEqual(gitBefore);

        for (const action of run) apply(project, action);
        const [result, gitAfter] = [contents(root), contents(root, 'git')];
        const after = await takeSnapshot(root, store, before);
        const paths = (await changesBetween(store, before, after)).changes.map((change) => change.path);
        const everyPath = [...new Set([...original.keys(), ...result.keys()])];
        expect(paths).toEqual(everyPath.filter((name) => original.get(name) !== result.get(name)).sort());

        expect(await restore(root, store, before, paths)).toEqual({ restored: paths, left: [] });
        expect(contents(root)).toEqual(original);
        expect(await restore(root, store, after, paths)).toEqual({ restored: paths, left: [] });
        expect(contents(root)).toEqual(result);
        expect(contents(root, 'git')).toEqual(gitAfter);
      },
    );
    await fc.assert(property, { seed: 20_240_611, numRuns: 25, endOnFailure: true });
  },
);
