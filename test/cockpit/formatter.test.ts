import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planClose } from '../../src/cockpit/close/plan';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { agentSectionEdit, initEdit } from '../../src/cockpit/edit/init';
import { newLogEdit, newPromptEdit } from '../../src/cockpit/edit/new';
import { parsePlan, planEdit } from '../../src/cockpit/edit/planned-slices';
import { addToQueueEdit } from '../../src/cockpit/edit/queue';
import { deferEdit } from '../../src/cockpit/edit/repair';
import { syncCockpit } from '../../src/cockpit/edit/sync';
import { parsePromptBody } from '../../src/cockpit/read/prompt-body';
import { finishClose, prepareClose } from '../../src/session/close-cockpit';
import { planSkill } from '../../src/tools/skill';
import { checkout, folder, repository } from '../support/sandbox';
import { healthy, plannedSlice, prompt, promptAt, STATE, withCockpit } from './project';

const { env } = process;
const TOOLS = {
  biome: { program: '@biomejs/biome/bin/biome', check: ['check'], write: ['check', '--write'] },
  prettier: { program: 'prettier/bin/prettier.cjs', check: ['--check', '.'], write: ['--write', '.'] },
};

function run(tool, action, { root }) {
  const program = path.join(checkout, 'node_modules', TOOLS[tool].program);
  const ran = spawnSync(process.execPath, [program, ...TOOLS[tool][action]], { cwd: root, encoding: 'utf8' });
  expect(ran.status, ran.stdout + ran.stderr).toBe(0);
}

/** A project that passes its formatter. */
function formatted(tool, files) {
  const project = repository({ 'README.md': '# A project\n', 'CLAUDE.md': '# Rules\n\n- Be brief.\n', ...files });
  run(tool, 'write', project);
  project.git('commit', '-qa', '--amend', '--no-edit');
  return withCockpit(project);
}

/** All that Prettier would rewrite, the words included. */
const UNTIDY = [
  'Change __init__.py, src/*.ts and lib/*.ts, *then* go on for so long that no width of line has room for all of it.  ',
  '* one\n* two\n     + deeper',
  '|a|b|\n|-|-|\n|longer|c|',
  '```ts\nconst a   =  "b"\n```',
].join('\n\n\n');

async function close(project, given) {
  const { cockpit, draft } = await prepareClose(project.location, { env, given, evidence: [] });
  return finishClose(await planClose(cockpit, draft), { env });
}

const json = JSON.stringify;
const BIOME_SPACES = { formatter: { indentStyle: 'space', indentWidth: 4, lineWidth: 120 } };
const SCRIPT = `/** @type {import("prettier").Config} */
const config = {
  // As it's always been.
  useTabs: true,
  tabWidth: 8,
  singleQuote: true,
  proseWrap: 'always',
  printWidth: 60,
};

export default config;
`;

test.each([
  ['biome', 'its defaults', { 'biome.json': '{}' }],
  ['biome', 'spaces and long lines', { 'biome.json': json(BIOME_SPACES) }],
  ['prettier', 'its defaults', { 'package.json': json({ devDependencies: { prettier: '3' } }) }],
  ['prettier', 'settings in a script', { 'prettier.config.mjs': SCRIPT }],
])(
  '%s with %s passes every file, from init to the tenth close',
  async (tool, _, files) => {
    const project = formatted(tool, files);
    applyEdit(await initEdit(project.root));
    applyEdit(agentSectionEdit(project.location, 'CLAUDE.md'));
    run(tool, 'check', project);

    const names = Array.from({ length: 9 }, (_, at) => `part-number-${at + 1}`);
    const plan = names.map(
      (name, at) => `${plannedSlice(name, `depends_on: ${names.slice(0, at).join(', ')}`)}## Context\n${UNTIDY}\n`,
    );
    await close(project, { shipped: true, nextPhase: '0.10', nextBody: `# Begin\n${UNTIDY}` });
    applyEdit(await planEdit(await project.model(), parsePlan(plan.join('\n')), 'plan.md'));
    applyEdit(await newPromptEdit(await project.model(), 'later'));
    project.write({ [promptAt('PHASE-LAST')]: prompt('status: archived') });
    applyEdit(await addToQueueEdit(await project.model(), 'PHASE-LAST'));
    applyEdit(deferEdit(await project.model(), 'Mend __init__.py and *.ts'));
    applyEdit(newLogEdit(await project.model(), 'started'));
    run(tool, 'check', project);

    for (const [at, name] of names.entries()) {
      project.write({ [`${name}.txt`]: name });
      if (at === 1) await close(project, { shipped: false, notShipped: UNTIDY, focus: 'Mind *this*.' });
      const { check } = await close(project, { shipped: true, summary: UNTIDY, decisions: '1) one\n1) two' });
      expect(check.findings.filter(({ severity }) => severity === 'fail')).toEqual([]);
      if (at % 4 === 0) run(tool, 'check', project);
    }
    expect(project.state().phases_shipped).toHaveLength(10);
    expect((await syncCockpit(project.location)).edit.files).toEqual([]);

    const { prompts, lastLog } = await project.model();
    expect(project.read(lastLog?.file)).toContain(UNTIDY);
    const planned = project.read(prompts.find(({ title }) => title === names[8])?.file);
    expect(parsePromptBody(planned).sections.context?.text).toBe(UNTIDY);
    for (const text of [planned, project.read('cockpit/now.md'), project.read('cockpit/roadmap.md')])
      expect(text.match(/prettier-ignore-\w+/g)?.length).toBe(tool === 'prettier' ? 2 : undefined);
    // Only the focus that was given is anyone's own.
    expect(project.read('cockpit/now.md').match(/^## Prior/gm)).toHaveLength(1);

    project.git('rm', '-q', STATE);
    project.commit('Lose the state');
    applyEdit((await syncCockpit(project.location)).edit);
    run(tool, 'check', project);
  },
  240_000,
);

const EDITOR_CONFIG = 'root = true\n[*]\nindent_style = tab\n[*.{json,yml}]\nindent_style = space\nindent_size = 3\n';
const NARROW = { includes: ['cockpit/**'], json: { formatter: { lineWidth: 40 } } };

test.each([
  ['biome', { 'biome.jsonc': `// Ours\n${json({ ...BIOME_SPACES, json: { formatter: { indentStyle: 'tab' } } })}` }],
  ['biome', { 'biome.json': json({ extends: ['./base.json'], overrides: [NARROW] }), 'base.json': json(BIOME_SPACES) }],
  ['biome', { 'biome.json': json({ formatter: { expand: 'always', lineEnding: 'crlf' } }) }],
  ['biome', { 'biome.json': '{}', '.editorconfig': `${EDITOR_CONFIG}max_line_length = 40\n` }],
  [
    'biome',
    {
      'biome.json': json({ formatter: { useEditorconfig: true } }),
      '.editorconfig': `${EDITOR_CONFIG}max_line_length = 40\n`,
    },
  ],
  ['biome', { 'biome.json': json({ assist: { actions: { source: { useSortedKeys: 'on' } } } }) }],
  ['prettier', { '.prettierrc': 'printWidth: 40\nendOfLine: crlf\n', '.editorconfig': EDITOR_CONFIG }],
  ['prettier', { '.prettierrc': json({ overrides: [{ files: '*.json', options: { useTabs: true } }] }) }],
  ['prettier', { '.prettierrc.toml': 'tabWidth = 4\n' }],
  ['prettier', { 'package.json': json({ prettier: './team.cjs' }), 'team.cjs': 'module.exports = { tabWidth: 4 };' }],
  ['prettier', { '.prettierrc': '{}', 'biome.json': json({ formatter: { enabled: false } }) }],
])('%s passes a new cockpit under %j', async (tool, files) => {
  const project = formatted(tool, files);
  applyEdit(await initEdit(project.root));
  // On one line, the list would be short enough in characters and too long in columns.
  applyEdit(await newPromptEdit(await project.model(), '請求書'.repeat(8)));
  run(tool, 'check', project);
});

test('Biome and Prettier both pass a project that has the two', async () => {
  const project = formatted('biome', { 'biome.json': '{}', '.prettierrc': '{ "useTabs": true }\n' });
  applyEdit(await initEdit(project.root));
  applyEdit(agentSectionEdit(project.location, 'CLAUDE.md'));
  await close(project, { shipped: true, summary: UNTIDY, nextBody: `# Next\n${UNTIDY}` });
  for (const tool of Object.keys(TOOLS)) run(tool, 'check', project);
});

test.each([
  ['biome', { 'biome.json': '{}' }],
  ['prettier', { '.prettierrc': '{}' }],
])('%s passes the repair after two closes are merged', async (tool, files) => {
  const project = formatted(tool, files);
  applyEdit(await initEdit(project.root));
  await close(project, { shipped: true, nextBody: '# Next' });
  const closeOwn = async (name) => {
    applyEdit(await newPromptEdit(await project.model(), name));
    project.write({ [`${name}.txt`]: name });
    await close(project, { prompt: promptAt(`PHASE-${name}`), shipped: true, summary: UNTIDY, focus: `On *${name}*.` });
  };
  project.git('checkout', '-qb', 'side');
  await closeOwn('ONE');
  project.git('checkout', '-q', '-');
  await closeOwn('TWO');
  expect(() => project.git('merge', 'side')).toThrow();
  const { edit, left } = await syncCockpit(project.location);
  applyEdit(edit);
  expect(left).toEqual([]);
  run(tool, 'check', project);
});

test("a monorepo's formatter holds for a cockpit in one of its packages", async () => {
  const project = formatted('biome', {
    'biome.json': json(BIOME_SPACES),
    'apps/web/biome.json': json({ root: false, extends: '//' }),
  });
  applyEdit(await initEdit(path.join(project.root, 'apps/web')));
  run('biome', 'check', project);
});

test('a cockpit that Prettier has laid out stays so, with a width that only the file tells', async () => {
  const project = healthy();
  project.setState({ phases_backlog: ['a'.repeat(35), 'b'.repeat(35)] });
  const rules = '# Rules\n\n<!-- prettier-ignore-start -->\n* Own\n<!-- prettier-ignore-end -->\n\n## More\n\nText.\n';
  project.write({ '.prettierrc.cjs': 'module.exports = { printWidth: 2 * 50 };', 'CLAUDE.md': rules });
  run('prettier', 'write', project);
  project.commit('Format');
  applyEdit(agentSectionEdit(project.location, 'CLAUDE.md'));
  await close(project, { shipped: true, summary: UNTIDY, nextPhase: 'c'.repeat(70), nextBody: `# Next\n${UNTIDY}` });
  run('prettier', 'check', project);
  expect(project.read('CLAUDE.md').startsWith(rules)).toBe(true);
});

test("a state.json in a layout of the user's own keeps it", async () => {
  const project = healthy();
  project.setState({});
  project.write({ '.prettierrc': json({ useTabs: true }) });
  applyEdit(await newPromptEdit(await project.model(), 'later'));
  expect(project.read(STATE)).toBe(`${json(project.state(), null, 2)}\n`);
});

test("Biome's own fixes leave the front matter alone, in a cockpit that is older than Biome too", async () => {
  const project = healthy();
  project.write({ 'biome.json': json({ ...BIOME_SPACES, linter: { enabled: false } }) });
  await close(project, { shipped: true, nextBody: '# Next' });
  run('biome', 'write', project);
  expect(project.git('status', '--short', '--', '*.md')).toBe('');
  expect(await project.verdicts()).toEqual([]);
});

test.each([
  { 'package.json': json({ devDependencies: { '@biomejs/biome': '^1.9.4' } }), 'biome.json': '{}' },
  { 'biome.json': json({ files: { includes: ['**', '!**/*.md'] } }) },
  { 'biome.json': json({ markdown: { formatter: { enabled: false } } }) },
])('a Biome that formats no Markdown gets no settings from us: %j', async (files) => {
  const edit = await initEdit(folder(files).root);
  expect(edit.files.filter(({ file }) => file.endsWith('.json'))).toMatchObject([
    { file: STATE, after: expect.stringContaining('\n\t"') },
  ]);
});

test('settings are never run, and broken ones stop nothing', async () => {
  const project = folder({
    'prettier.config.cjs': 'require("fs").writeFileSync(__dirname + "/ran", ""); module.exports = { a: [ };',
    'biome.json': json({ extends: ['./biome.json', 'absent'], formatter: { indentStyle: 'space', indentWidth: -1 } }),
  });
  fs.mkdirSync(path.join(project.root, '.editorconfig'));
  applyEdit(await initEdit(project.root));
  expect(withCockpit(project).state().phases_queued).toEqual(['first-plan']);
  expect(fs.existsSync(path.join(project.root, 'ran'))).toBe(false);
});

test("Prettier passes a project's copy of the skill", () => {
  const project = folder();
  project.write({ 'SKILL.md': planSkill({ root: project.root, env }, 'project').text });
  run('prettier', 'check', project);
});
