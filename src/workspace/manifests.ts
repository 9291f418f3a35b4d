// What a project says that it needs installed.

import { join, posix } from 'node:path';
import { tomlLibrary } from '../files/libraries';
import { readText } from '../files/read';
import { contentMark, digest, diskAt } from '../git/disk';
import { git, splitNul } from '../git/git';
import { isLockfile } from '../model/file-kinds';
import { INSTALL_SCRIPTS, scriptsOf } from '../model/scripts';
import { type Fields, fieldsOf, isFields, parseJson, stringsOf } from '../model/unknown';

/** Each package's name, with the version or the source that is asked for. */
type Packages = Record<string, string>;

interface Reading {
  packages: Packages;
  /** All that bears on an install, where that is less than the whole file. */
  needs?: unknown;
}

const NODE_PACKAGES = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const NODE_SETTINGS = ['name', 'bin', 'overrides', 'resolutions', 'workspaces', 'pnpm', 'packageManager'];

const READERS: [RegExp, (text: string) => Reading][] = [
  [/^package\.json$/, readPackageJson],
  [/^pyproject\.toml$/, readPyproject],
  [/^Cargo\.toml$/, (text) => ({ packages: tablesOfPackages(tomlOf(text)) })],
  [/^go\.mod$/, (text) => ({ packages: pairsIn(text, /^(?:require)?[ \t]+(\S+\.\S+) (v\S+)[ \t\r]*$/gm) })],
  [/requirements[^/]*\.txt$/, (text) => ({ packages: requirementsIn(text.split('\n')) })],
  [/^Gemfile$/, (text) => ({ packages: pairsIn(text, /^\s*gem\s+['"]([^'"]+)['"],?\s*(.*)/gm) })],
  [/^composer\.json$/, (text) => ({ packages: tablesOfPackages(parseJson(text), /^require(?:-dev)?$/) })],
];

/** Settings and code that a package manager loads by itself. */
const MANAGERS_OWN =
  /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|\.yarn\/(?:plugins|releases)\/.*|\.?pnpmfile\.[cm]?js|bunfig\.toml|(?:uv|poetry)\.toml|setup\.py|\.cargo\/config(?:\.toml)?)$/;
/** An install also applies patches, and Prisma's makes a client from the schema. */
const OTHER_INPUTS = /(?:^|\/)(?:pnpm-workspace\.yaml|go\.work|setup\.cfg|patches\/.*\.patch|[^/]*\.prisma)$/;

const readerOf = (path: string) => READERS.find(([name]) => name.test(posix.basename(path)))?.[1];

export const isManifest = (path: string): boolean => readerOf(path) !== undefined;
export const steersInstall = (path: string): boolean => MANAGERS_OWN.test(path);

export function isInstallInput(path: string): boolean {
  return isManifest(path) || isLockfile(path) || steersInstall(path) || OTHER_INPUTS.test(path);
}

/** One mark for all that an install reads in a checkout. `untracked` are further files to look at. */
export async function installMark(root: string, untracked: string[] = []): Promise<string> {
  const tracked = splitNul(await git(root, ['ls-files', '-z', '--', ...CANDIDATES]));
  const disk = diskAt(root);
  const marks = [...new Set([...tracked, ...untracked].filter(isInstallInput))].sort().flatMap((path) => {
    const entry = disk(path);
    const needs = entry.kind === 'file' && readerOf(path)?.(readText(join(root, path), Infinity)?.text ?? '').needs;
    return 'stats' in entry ? [[path, needs || contentMark(root, path, entry)]] : [];
  });
  return digest(JSON.stringify(marks));
}

/** Spares us the names of all the other files of a large project. */
const CANDIDATES = [
  ...['*package*.json', '*composer.json', '*shrinkwrap.json', '*.toml', '*lock*', '*pnpm*', '*.yarn*', '*.npmrc'],
  ...['*go.mod', '*go.sum', '*go.work', '*Gemfile', '*requirements*', '*setup.*', '*.patch', '*.prisma'],
];

/** How the packages of one manifest changed, each as "added zod ^4", "changed zod from ^3 to ^4" or "removed zod". */
export function packageChanges(path: string, before: string, after: string): string[] {
  const [old = {}, now = {}] = [before, after].map((text) => readerOf(path)?.(text).packages);
  return [...new Set([...Object.keys(now), ...Object.keys(old)])].flatMap((name) => {
    if (old[name] === now[name]) return [];
    if (old[name] === undefined) return `added ${name} ${now[name]}`.trim();
    return now[name] === undefined
      ? `removed ${name}`
      : `changed ${name} from ${old[name] || 'any'} to ${now[name] || 'any'}`;
  });
}

function readPackageJson(text: string): Reading {
  const manifest = fieldsOf(parseJson(text));
  const scripts = scriptsOf(text);
  return {
    packages: tablesOfPackages(manifest, new RegExp(`^(?:${NODE_PACKAGES.join('|')}|overrides|resolutions)$`)),
    needs: [
      [...NODE_PACKAGES, ...NODE_SETTINGS].map((key) => manifest[key]),
      INSTALL_SCRIPTS.map((key) => scripts[key]),
    ],
  };
}

function readPyproject(text: string): Reading {
  const { project, tool, 'dependency-groups': groups, 'build-system': build } = tomlOf(text);
  const { dependencies, 'optional-dependencies': extras } = fieldsOf(project);
  const { uv, poetry, setuptools, hatch } = fieldsOf(tool);
  const lists = [dependencies, ...[extras, groups].flatMap((table) => Object.values(fieldsOf(table)))];
  return {
    packages: { ...requirementsIn(lists.flatMap(stringsOf)), ...tablesOfPackages(poetry) },
    needs: [project, groups, build, uv, poetry, setuptools, hatch],
  };
}

/** The entries of every table with such a name, at any depth. */
function tablesOfPackages(value: unknown, name = /dependencies$/): Packages {
  const versionOf = (spec: unknown) => (typeof spec === 'string' ? spec : JSON.stringify(spec));
  const found = Object.entries(fieldsOf(value)).flatMap(([key, table]) => {
    if (!isFields(table)) return [];
    if (!name.test(key)) return Object.entries(tablesOfPackages(table, name));
    return Object.entries(table).map(([each, spec]) => [each, versionOf(spec)] as const);
  });
  return Object.fromEntries(found);
}

function requirementsIn(lines: string[]): Packages {
  return pairsIn(lines.join('\n'), /^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*([^#\n]*)/gm);
}

function pairsIn(text: string, pattern: RegExp): Packages {
  return Object.fromEntries([...text.matchAll(pattern)].map(([, name = '', version = '']) => [name, version.trim()]));
}

/** A manifest that cannot be read declares nothing. Its install says what is wrong with it. */
function tomlOf(text: string): Fields {
  try {
    return tomlLibrary().parse(text);
  } catch {
    return {};
  }
}
