import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { wordedCheck } from '../src/cockpit/check/finding';
import { inspectCockpit } from '../src/cockpit/inspect';
import { adviceOn, NEXT_STEP } from '../src/model/next-step';
import { healthy, NEXT } from './cockpit/project';
import { cockpit } from './support/cli';
import { checkout } from './support/sandbox';

const FLAG_IN_SENTENCE = /(?:[a-z,.:] |['`"])--[a-z][a-z-]+(?= [a-zA-Z]|[.,]['`" ])/;
// It has the words of both front ends, which the first test tells apart.
const TABLE = path.join('model', 'actions.ts');
// Not the seal of the skill's file, which says what wrote it.
const COMMAND = /(?<!Written by )"cockpit [a-z]/;

test('each next step has words in both front ends, and no flag or command line in the editor', () => {
  for (const action of NEXT_STEP.entries.action.options) {
    const step = { action, run: 'RUN', name: 'NAME' };
    expect(adviceOn(step, 'terminal')).toMatch(/\.$/);
    expect(adviceOn(step, 'editor')).toMatch(/^(?!.*(?:--|"cockpit )).+\.$/);
  }
});

test('no sentence outside the command line names one of its flags or commands', () => {
  const source = path.join(checkout, 'src');
  const sentences = fs
    .readdirSync(source, { recursive: true })
    .filter((name) => name.endsWith('.ts') && !name.startsWith(`cli${path.sep}`) && name !== TABLE)
    .flatMap((name) =>
      fs
        .readFileSync(path.join(source, name), 'utf8')
        .replace(/\/\*[\s\S]*?\*\/|\/\/ .*/g, '')
        .split('\n')
        // Other programs have flags too.
        .filter(
          (line) =>
            COMMAND.test(line) ||
            (FLAG_IN_SENTENCE.test(line) && !/\b(?:git|npm|diff|uv|pipx?|bwrap|docker) /.test(line)),
        )
        .map((line) => `${name}: ${line.trim()}`),
    );
  expect(sentences).toEqual([]);
  expect('Pass --yes to go ahead.').toMatch(FLAG_IN_SENTENCE);
});

test("a check's fix names its command in the words of whichever front end shows it", async () => {
  const project = healthy();
  fs.rmSync(project.at(NEXT));
  const fixIn = ({ findings }) => findings.find(({ rule }) => rule === 'PROMPT-001').fix;
  const printed = async (command) => (await cockpit([command, '--json'], { cwd: project.root })).json;
  for (const result of [await printed('check'), (await printed('status')).check])
    expect(fixIn(result)).toMatch(/^(?!.*New prompt).*path.*"cockpit new prompt SLUG"/);
  const { check } = await inspectCockpit({ root: project.root, folder: 'cockpit' });
  expect(fixIn(wordedCheck(check, 'editor'))).toMatch(/^(?!.*cockpit new).*path.*New prompt/);
});

test('no page of the manual holds the markers of a merge conflict', () => {
  const docs = fs.readdirSync(path.join(checkout, 'docs')).map((name) => `docs/${name}`);
  const pages = ['README.md', 'CHANGELOG.md', ...docs].filter((name) => name.endsWith('.md'));
  const marked = (name) => /^(?:<{7}|>{7}) /m.test(fs.readFileSync(path.join(checkout, name), 'utf8'));
  expect(pages.filter(marked)).toEqual([]);
});
