// A gate, taken apart into its commands, and a runner's command for some of its tests.

import { posix } from 'node:path';
import { isNamedAsTest } from '../../model/file-kinds';
import { scriptsOf } from '../../model/scripts';
import { simpleCommands } from '../../model/shell';
import { stringOf } from '../../model/unknown';
import { isLint } from './test-gates';

/** One command, and its folder in the project. */
export interface Piece {
  line: string;
  folder: string;
}

export interface ProjectFiles {
  /** Undefined for what is no file. */
  read(path: string): string | undefined;
  isFolder(path: string): boolean;
}

/** A line with any of these is the shell's to understand, and stays whole. */
const BEYOND_WORDS = /[;|&<>$`()\n\\]/;
const SCRIPT_CALL = /^(?:npm|pnpm|yarn)(?: (?:run|run-script|-s|--silent))* ([\w:.-]+)(?: -s| --silent)?$/;
const MOST_NESTED = 5;

/** The commands that a gate comes to through its package scripts, without its lints. */
export function piecesOf({ line, folder }: Piece, files: ProjectFiles, depth = 0): Piece[] {
  const commands = line.split('&&').map((command) => command.trim());
  if (commands.some((command) => BEYOND_WORDS.test(command) || /^(?:export|source|\.) /.test(command)))
    return [{ line, folder }];
  let here = folder;
  return commands.flatMap((command) => {
    const target = /^cd ([\w./-]+)$/.exec(command)?.[1];
    if (target) here = posix.join(here, target);
    if (target || isLint(command)) return [];
    const name = SCRIPT_CALL.exec(command)?.[1];
    const scripts = scriptsOf(files.read(posix.join(here, 'package.json')) ?? '');
    if (!name || !stringOf(scripts[name]) || depth > MOST_NESTED) return [{ line: command, folder: here }];
    return [`pre${name}`, name, `post${name}`].flatMap((each) => {
      const script = stringOf(scripts[each]);
      return script ? piecesOf({ line: script, folder: here }, files, depth + 1) : [];
    });
  });
}

interface Wanted {
  /** The broken file, and the tests that are likely to notice. All are relative to the command's folder. */
  source: string;
  tests: string[];
  has(path: string): boolean;
}

interface Runner {
  /** The words that name it. */
  name: RegExp;
  language: RegExp;
  /** What follows the gate's own flags. Empty if it cannot be narrowed to these. */
  narrow(wanted: Wanted): string[];
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;

const withFiles =
  (...flags: string[]) =>
  ({ tests }: Wanted) =>
    tests.length > 0 ? [...flags, ...tests.map((path) => `./${path}`)] : [];

const RUNNERS: Runner[] = [
  { name: /^vitest(?:\.mjs)?$/, language: JAVASCRIPT, narrow: withFiles('--coverage.enabled=false') },
  { name: /^jest(?:\.js)?$/, language: JAVASCRIPT, narrow: withFiles('--coverage=false', '--runTestsByPath') },
  { name: /^_?mocha$/, language: JAVASCRIPT, narrow: withFiles('--bail') },
  { name: /^(?:--test|ava|tape)$/, language: JAVASCRIPT, narrow: withFiles() },
  { name: /^py\.?test$/, language: /\.py$/, narrow: withFiles('-x') },
  { name: /^go$/, language: /\.go$/, narrow: ({ source }) => ['-count=1', '-failfast', `./${posix.dirname(source)}`] },
  { name: /^cargo$/, language: /\.rs$/, narrow: cargoTargets },
];

function cargoTargets({ source, tests, has }: Wanted): string[] {
  const crate = /^(.*?)(?:^|\/)src\//.exec(source)?.[1] || '.';
  const own = tests.flatMap((path) => /^tests\/([^/]+)\.rs$/.exec(posix.relative(crate, path))?.[1] ?? []);
  const unit = has(`${crate}/src/lib.rs`) ? '--lib' : '--bins';
  return ['--manifest-path', `./${crate}/Cargo.toml`, unit, ...own.flatMap((name) => ['--test', name])];
}

/** Only such a path is put in a command line. */
const PLAIN_PATH = /^[\w@.][\w@./-]*$/;
/** These widen a run, or fail one that is narrow. */
const FOR_THE_WHOLE = /^--(?:coverage\S*|cov\S*|workspace|all|all-targets|watch)$/;

export interface Narrowed extends Piece {
  /** For vitest, which can be kept running: its variables, its own arguments and the test files. */
  vitest?: { variables: string[]; args: string[]; tests: string[] };
}

/** The piece's runner on the tests for `source` alone. Undefined for a runner that we cannot narrow. */
export function narrowed(piece: Piece, source: string, tests: string[], files: ProjectFiles): Narrowed | undefined {
  const { line, folder } = piece;
  const words = BEYOND_WORDS.test(line) ? [] : (simpleCommands(line)[0]?.written ?? []);
  const placeOf = ({ name }: Runner) => words.findIndex((word) => name.test(posix.basename(word)));
  const runner = RUNNERS.find((each) => each.language.test(source) && placeOf(each) >= 0);
  const inside = (paths: string[]) =>
    paths.map((path) => posix.relative(`/${folder}`, `/${path}`)).filter((path) => !path.startsWith('../'));
  const [own] = inside([source]);
  if (!runner || !own) return undefined;
  const wanted = inside(tests).filter((path) => runner.language.test(path) && PLAIN_PATH.test(path));
  const has = (path: string) => files.read(posix.join(folder, path)) !== undefined;
  const narrowing = runner.narrow({ source: own, tests: wanted, has });
  if (narrowing.length === 0 || !narrowing.every((word) => word.startsWith('-') || PLAIN_PATH.test(word)))
    return undefined;
  const at = placeOf(runner);
  const namesTests = (word: string, before = '') => {
    const path = posix.join(folder, word.replace(/^["']|["']$/g, ''));
    if (word.startsWith('-') || /^(?:go|cargo)$/.test(before)) return false;
    return /\*|\.\.\.$/.test(word) || files.isFolder(path) || isNamedAsTest(path);
  };
  const rest = words.slice(at + 1);
  const dashes = rest.includes('--') ? rest.indexOf('--') : rest.length;
  const args = rest
    .slice(0, dashes)
    .filter((word, index) => !FOR_THE_WHOLE.test(word) && !namesTests(word, words[at + index]));
  const start = words.slice(0, at + 1);
  const variables = start.filter((word) => /^\w+=/.test(word));
  // A coverage tool around the runner would hold a part of the tests to the threshold of the whole.
  const isMeasured = start.some((word) => word === 'nyc' || word === 'c8');
  const program = isMeasured ? [...variables, ...(words[at] === '--test' ? ['node'] : []), words[at]] : start;
  return {
    line: [...program, ...args, ...narrowing, ...rest.slice(dashes)].join(' '),
    folder,
    vitest: runner === RUNNERS[0] ? { variables, args, tests: wanted } : undefined,
  };
}
