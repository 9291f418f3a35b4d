// What a prompt and a project's files suggest for a slice. These are guesses for the user to approve.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readFrontMatter } from '../../cockpit/read/front-matter';
import { isTest } from '../../model/file-kinds';
import { fencedLines, fenceOf } from '../../model/lines';
import { readOutline } from '../../model/outline';

const CODE_SPAN = /`([^`\n]{1,400})`/g;
const BARE_PATH = /(?<=^|[\s(*])[\w.-]{1,80}(?:\/[\w.[\]-]{1,80}){0,20}\.[a-z]\w{0,8}(?=$|[\s,;:)*]|\.(?!\w))/g;
const RUNNER =
  /^(?:[A-Z_]+=\S* +)*(?:\.\/\S+|(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|vitest|jest|eslint|biome|python3?|pytest|uv|poetry|ruff|mypy|tox|cargo|go|make|just|mvn|gradle|dotnet|swift|mix|bundle|rake|rspec|composer|php|flutter|dart|bash|sh|cd)(?= |$))/;
const NO_GATE =
  /\b(?:dev|start|serve|preview|watch|deploy|publish|install)\b(?![\w./-])|cockpit|\bcasp\b|<[^>]+>|…|^(?:node|go|cd|bash|sh|python3?|npm|pnpm|npx)$/;
const LONE_CD = /^cd [^&;|]+$/;
const BOLD_LABEL = /^\*\*[^*]+\*\*\s*:?\s*$/;
const LATER = /defer|later|out of scope|not (?:now|in)|report[ée]|diff[ée]r|plus tard|hors/i;
const TEST_PATHS = ['**/{test,tests,__tests__}/**', '**/*[._]{test,spec}.*'];
const LOCKFILES = [
  'package-lock.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'Cargo.lock',
  'go.sum',
  'uv.lock',
  'poetry.lock',
  'Gemfile.lock',
  'composer.lock',
];

/** A writer is told to test its work, so it needs somewhere to put the tests. No path at all allows everything. */
export function withTestPaths(paths: string[]): string[] {
  return paths.length === 0 || paths.some(isTest) ? paths : [...paths, ...TEST_PATHS];
}

/** The globs under `allow` in a prompt's front matter, as a list or on one line. */
export function statedPaths(prompt: string): string[] {
  const field = fieldOf(prompt, 'allow');
  const items = field?.values.map(({ text }) => text) ?? [];
  const isList = field?.shape === 'list' || field?.shape === 'flow';
  const globs = isList ? items : items.flatMap((text) => text.match(/(?:\{[^}]*\}|[^,\n])+/g) ?? []);
  return globs
    .map((glob) =>
      glob
        .trim()
        .replace(/^(["'`])(.*)\1$/, '$2')
        .replace(/^\//, ''),
    )
    .filter(Boolean);
}

/** The paths that a prompt's scope names, leaving out what it defers. */
export function pathsIn(markdown: string, folder: string): string[] {
  let deferred = false;
  const { lines, headings } = readOutline(markdown);
  const paths = lines.flatMap((line, at) => {
    if (headings.some((heading) => heading.at === at) || BOLD_LABEL.test(line)) deferred = LATER.test(line);
    if (deferred) return [];
    const spans = [...line.matchAll(CODE_SPAN)].map(([, span = '']) => span.replace(/:\d+(?:-\d+)?$/, ''));
    // "Node.js" is a file only if the project has one of that name.
    const bare = (line.replace(CODE_SPAN, '').match(BARE_PATH) ?? []).filter(
      (path) => path.includes('/') || existsSync(join(folder, path)),
    );
    return [...spans, ...bare].map((path) => path.replace(/^\.\//, ''));
  });
  const plausible = (path: string) =>
    !/^[/~$@<-]|\.\.\/|:|[<>=]|\(\)/.test(path) &&
    (existsSync(join(folder, path)) ||
      (!/\s/.test(path) &&
        /\/(?:[^/]*\.\w+|\*+)?$|^[\w.*-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|md|json|toml|ya?ml|sql|css|html|sh)$/.test(
          path,
        )));
  // Prompts often name a file without its folder.
  const anywhere = (path: string) => (path.includes('/') || existsSync(join(folder, path)) ? path : `**/${path}`);
  return [...new Set(paths.filter(plausible).map(anywhere))];
}

/** The commands that a prompt's Verify section names, in code spans or code blocks. */
export function commandsIn(markdown: string): string[] {
  const lines = markdown.replace(/ *\\\n\s*/g, ' ').split('\n');
  const fenced = fencedLines(lines);
  // Each gate has a shell of its own, so a block's "cd" goes in front of the lines after it.
  let entered = '';
  const isGate = (command: string) => RUNNER.test(command) && !NO_GATE.test(command) && !LONE_CD.test(command);
  const commands = lines.flatMap((line, at) => {
    if (!fenced[at] || fenceOf(line)) entered = '';
    if (!fenced[at]) return [...line.matchAll(CODE_SPAN)].map(([, span = '']) => span.trim()).filter(isGate);
    const command = line.trim().replace(/^\$ /, '').replace(/\s#.*/, '').trim();
    if (LONE_CD.test(command)) entered += `${command} && `;
    return isGate(command) ? entered + command : [];
  });
  return [...new Set(commands)];
}

const INSTALLERS: [RegExp, string[]][] = [
  [/\b(?:npm|pnpm|yarn|bun) (?:i|install|add|remove|uninstall|update)\b/, ['package.json']],
  [/\b(?:uv|poetry|pdm) (?:add|remove|sync|lock|install)\b|\bpip3? install\b/, ['pyproject.toml', 'requirements*.txt']],
  [/\bcargo (?:add|remove|update)\b/, ['Cargo.toml']],
  [/\bgo (?:get|mod)\b/, ['go.mod']],
  [/\bbundle (?:add|install|update)\b/, ['Gemfile']],
  [/\bcomposer (?:require|remove|update)\b/, ['composer.json']],
];

/** Whoever approves an install approves what it writes. */
export function changedByInstalling(commands: string[]): string[] {
  const manifests = INSTALLERS.flatMap(([installs, files]) =>
    commands.some((each) => installs.test(each)) ? files : [],
  );
  return manifests.length > 0 ? [...manifests.map((name) => `**/${name}`), ...anyLockfile()] : [];
}

export const anyLockfile = (): string[] => LOCKFILES.map((name) => `**/${name}`);

/** Files that change along with the work, without anyone naming them. */
export function projectCompanions(folder: string): string[] {
  return [...LOCKFILES, 'drizzle/meta', 'prisma/migrations/migration_lock.toml'].filter((path) =>
    existsSync(join(folder, path)),
  );
}

/** The one word that a prompt's front matter gives under a key, in lower case. */
export function statedField(prompt: string, key: string): string | undefined {
  return fieldOf(prompt, key)?.values[0]?.text.trim().toLowerCase();
}

function fieldOf(prompt: string, name: string) {
  return [...(readFrontMatter(prompt)?.fields ?? [])].find(([key]) => key.toLowerCase() === name)?.[1];
}
