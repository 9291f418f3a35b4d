import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { RUN_KEYS } from '../src/editor/runs/palette';
import { COMMANDS, commandId, VIEWS } from '../src/editor/shell/commands';
import { MORE } from '../src/editor/shell/more';
import { JOBS } from '../src/model/actions';
import { checkout } from './support/sandbox';

vi.mock('vscode', () => ({}));

const manifest = JSON.parse(fs.readFileSync(path.join(checkout, 'package.json'), 'utf8'));
const { commands, menus, keybindings, views, walkthroughs, viewsWelcome } = manifest.contributes;

// code-server turns every proposed API and menu on, so the editor tests cannot catch one.
const STABLE_MENUS = [
  'commandPalette',
  'comments/commentThread/context',
  'comments/commentThread/title',
  'editor/context',
  'editor/title',
  'explorer/context',
  'scm/resourceGroup/context',
  'scm/resourceState/context',
  'scm/title',
  'view/item/context',
  'view/title',
];

test('it uses no proposed menu or API, and is typed against the oldest editor it supports', () => {
  expect(STABLE_MENUS).toEqual(expect.arrayContaining(Object.keys(menus)));
  expect(manifest.enabledApiProposals).toBeUndefined();
  expect(manifest.devDependencies['@types/vscode']).toBe(manifest.engines.vscode.replace('^', '~'));
});

test('every menu, key and link names a declared command', () => {
  const linked = [...JSON.stringify([walkthroughs, viewsWelcome]).matchAll(/\(command:(harnessCockpit\.\w+)/g)].map(
    ([, id]) => id,
  );
  const used = [...Object.values(menus).flat(), ...keybindings].map(({ command }) => command);
  expect(commands.map(({ command }) => command)).toEqual(expect.arrayContaining([...used, ...linked]));
});

test('it declares the commands and views of the table, and no others', () => {
  const table = Object.values(COMMANDS).flatMap(Object.entries);
  expect(new Set(table.map(([name]) => name)).size).toBe(table.length);
  const declared = table.filter(([, { internal }]) => !internal).map(([name]) => commandId(name));
  expect(commands.map(({ command }) => command).sort()).toEqual(declared.sort());
  expect(Object.values(views).flatMap((each) => each.map(({ id }) => id))).toEqual(Object.values(VIEWS));
});

test('every file that it names exists', () => {
  const named = [...JSON.stringify(manifest).matchAll(/"(?:\.\/)?(media\/[^"]+)"/g)].map(([, file]) => file);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((file) => !fs.existsSync(path.join(checkout, file)))).toEqual([]);
});

test('with no run and no cockpit, the palette offers only what can start from nothing', () => {
  const conditional = new Set(menus.commandPalette.map(({ command }) => command));
  const always = commands.filter(({ command }) => !conditional.has(command)).map(({ title }) => title);
  expect(always).toEqual(expect.arrayContaining(['Second opinion', 'Implement slice', 'Create a cockpit']));
  expect(always.filter((title) => /finding|verdict|undo|close session|cancel/i.test(title))).toEqual([]);
  expect(commands.filter(({ title }) => !title.includes(' '))).toEqual([]);
});

test('the palette waits only for keys that the extension sets', () => {
  const used = menus.commandPalette.flatMap(({ when }) => when.match(/(?<=harnessCockpit\.)\w+/g) ?? []);
  const ofMore = Object.values(MORE)
    .flatMap(Object.values)
    .filter((key) => key !== true);
  expect(new Set([...used, ...ofMore])).toEqual(
    new Set([...Object.keys(RUN_KEYS), 'cockpits', 'editingDraft', 'hasFindings', 'hasComments', 'isReading']),
  );
});

test('the palette lists at most 20 commands, the two main ones first, and More commands has the others', () => {
  const hidden = menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
  // The editor adds one for each view, and sorts them all by label.
  const labels = [
    ...commands
      .filter(({ command }) => !hidden.includes(command))
      .map(({ category, title }) => `${category}: ${title}`),
    ...views.harnessCockpit.map(
      ({ name }) => `${manifest.contributes.viewsContainers.activitybar[0].title}: Focus on ${name} View`,
    ),
  ].sort((one, other) => one.localeCompare(other));
  expect(labels.length).toBeLessThanOrEqual(20);
  expect(labels.slice(0, 2)).toEqual(['Cockpit: Implement slice', 'Cockpit: Second opinion']);
  const more = Object.values(MORE).flatMap(Object.keys).map(commandId);
  const needAPlace = ['addComment', 'deleteComment', 'reviewStagedDiff', 'testLines', 'replyToFinding'].map(commandId);
  expect(hidden.toSorted()).toEqual([...more, ...needAPlace].sort());
});

const ROW_KINDS = ['run', 'report', 'brief', 'elsewhere'];
/** Another way to do the same. */
const ALSO = { 'continue-slice': ['continueSliceWith'], 'have-it-fixed': ['sendFindings'] };

test("a row's menus go by the table of actions, and each entry runs its action's command", () => {
  const entries = menus['view/item/context'].flatMap(({ command, when }) => {
    const words = /viewItem =~ \/ \(?([\w|-]+)\)? \//.exec(when)?.[1].split('|') ?? [];
    return words.filter((word) => !ROW_KINDS.includes(word)).map((action) => ({ action, command }));
  });
  for (const { action, command } of entries)
    expect([JOBS[action]?.job[1], ...(ALSO[action] ?? [])].map(commandId), action).toContain(command);
  // These are about the project, so the view's title or the page has them.
  const elsewhere = [
    'doctor',
    'verify',
    'name-gate',
    'audit',
    'close',
    'edit-profile',
    'read-night',
    'read-slice',
    'send-comments',
    'try-it',
  ];
  const specs = Object.fromEntries(Object.values(COMMANDS).flatMap(Object.entries));
  const inRows = Object.keys(JOBS).filter((id) => !specs[JOBS[id].job[1]].internal && !elsewhere.includes(id));
  expect(new Set(entries.map(({ action }) => action))).toEqual(new Set(inRows));
});
