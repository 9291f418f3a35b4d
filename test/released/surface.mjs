// What a build offers to scripts, keybindings and agents, as a list of facts. A later build may only add to it.
import fs from 'node:fs';
import path from 'node:path';
import { manual } from './documented.mjs';

const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Each value that holds no other, by its path. */
export function leaves(value, at = []) {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return entries.length > 0 ? entries.flatMap(([key, each]) => leaves(each, [...at, key])) : [[at.join('.'), value]];
}

export function manifestFacts(build) {
  const { name, bin, contributes } = JSON.parse(fs.readFileSync(path.join(build, 'package.json'), 'utf8'));
  const { commands, configuration, keybindings, views, viewsContainers, languageModelTools } = contributes;
  const settings = [configuration].flat().flatMap(({ properties }) => Object.entries(properties));
  return [
    `package ${name}`,
    ...Object.keys(bin).map((program) => `program ${program}`),
    ...commands.map(({ command }) => `command ${command}`),
    ...settings.map(([id, setting]) => `setting ${id}: ${setting.type} = ${JSON.stringify(setting.default)}`),
    ...keybindings.map(({ command, key, mac }) => `key ${key} (${mac}): ${command}`),
    ...Object.values({ ...views, ...viewsContainers }).flatMap((list) => list.map(({ id }) => `view ${id}`)),
    ...languageModelTools.flatMap(({ name: tool, toolReferenceName, inputSchema }) => [
      `tool ${tool} as #${toolReferenceName}, requiring [${inputSchema?.required ?? ''}]`,
      ...Object.entries(inputSchema?.properties ?? {}).map(
        ([input, { type }]) => `tool ${tool} takes ${input}: ${type}`,
      ),
    ]),
  ];
}

const ACTIONS = { runs: /^ {2}([a-z][a-z |-]*) RUN/gm, queue: /^ {2}([a-z]+) /gm };

export async function helpFacts({ run }) {
  const facts = [];
  for (const command of matches((await run(['--help'])).stdout, /^ {2}([a-z-]+) /gm)) {
    const { stdout } = await run([command, '--help']);
    facts.push(command);
    for (const [, flag, value] of stdout.matchAll(/^ {2}(--[a-z-]+)(?: (\S+))?/gm)) {
      const words = value?.split('|').map((word) => (/^[A-Z.:]+$/.test(word) ? 'VALUE' : word));
      facts.push(...(words?.map((word) => `${command} ${flag} ${word}`) ?? [`${command} ${flag}`]));
    }
    const actions = command in ACTIONS ? matches(stdout, ACTIONS[command]) : [];
    facts.push(...actions.flatMap((line) => line.split(' | ')).map((action) => `${command} ${action}`));
  }
  return facts;
}

export const documentedErrorCodes = (build) =>
  matches(/The error codes are[\s\S]*?\n\n/.exec(manual(build, 'cli.md'))[0], /`([a-z-]+)`/g);

export const documentedSettings = (build) =>
  matches(/## Settings under[\s\S]*?\n## /.exec(manual(build, 'configuration.md'))[0], /^\| `(\w+)`/gm);

/** A build knows a setting if it refuses a value that suits none. */
export async function knownSettings({ run, write }, keys) {
  const known = [];
  for (const key of keys) {
    write({ 'home/probe.toml': `[cockpit]\n${key} = [[1]]\n` });
    const { stdout } = await run(['review', '--json'], { env: { HARNESS_SUBAGENT_CONFIG: '../home/probe.toml' } });
    const { error } = JSON.parse(stdout);
    if (error?.code === 'config' && error.message.includes(key)) known.push(key);
  }
  return known;
}
