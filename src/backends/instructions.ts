import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globLibrary } from '../files/libraries';
import { realDisk } from './disk';

const NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md'];
const RULES = '.claude/rules';
/** Ends a walk round a link that leads back up. */
const DEEPEST_RULES = 4;

/**
 * The instruction files that apply to some files, or to work in some folders, from the root down. Our flags keep the
 * CLIs from loading them.
 */
export function instructionFiles(root: string, files: string[], folders: string[] = []): string[] {
  const upwards = (folder: string): string[] => (folder === '.' ? ['.'] : [...upwards(posix.dirname(folder)), folder]);
  const starts = new Set(['.', ...folders.filter(Boolean), ...files.map((file) => posix.dirname(file))]);
  return [...new Set([...starts].flatMap(upwards))].flatMap((folder) => {
    const below = files.map((file) => posix.relative(folder, file)).filter((file) => !file.startsWith('../'));
    const named = NAMES.map((name) => posix.join(folder, name)).filter((path) => existsSync(join(root, path)));
    const rules = rulesIn(root, posix.join(folder, RULES), DEEPEST_RULES).filter((rule) => {
      const globs = globsOf(realDisk.text(join(root, rule)));
      return (
        globs.length === 0 ||
        below.some(
          (file) =>
            globLibrary().isMatch(file, globs, { dot: true }) ||
            globs.some(
              (glob) => !glob.includes('/') && globLibrary().isMatch(posix.basename(file), glob, { dot: true }),
            ),
        )
      );
    });
    return [...named, ...rules];
  });
}

/** A writer's files are not known yet. So these are the instructions on the way to what it may change, and every rule. */
export function instructionsForWriting(root: string, allow: string[]): string[] {
  const folders = allow
    .map((glob) => globLibrary().scan(glob).base.replace(/\/$/, ''))
    .filter((base) => !/^(?:\/|\.\.)/.test(base));
  return [...instructionFiles(root, [], folders), ...rulesIn(root, RULES, DEEPEST_RULES)];
}

function rulesIn(root: string, folder: string, depth: number): string[] {
  return realDisk
    .list(join(root, folder))
    .sort()
    .flatMap((name) => {
      const path = posix.join(folder, name);
      return name.endsWith('.md') ? [path] : depth > 0 ? rulesIn(root, path, depth - 1) : [];
    });
}

/** The `paths` in a rule's front matter, as a list or on one line. People leave `*.ts` unquoted, which is not YAML. */
function globsOf(text: string): string[] {
  const matter = /^---\s*\n(.*?)\n---/s.exec(text)?.[1] ?? '';
  const value = /^paths:(.*(?:\r?\n[ \t-].*)*)/m.exec(matter)?.[1] ?? '';
  const words =
    value
      .replace(/\s#.*/g, '')
      .replace(/^\s*\[(.*)\]\s*$/s, '$1')
      .match(/(?:\{[^}]*\}|[^\s,"'])+/g) ?? [];
  return words.filter((word) => word !== '-');
}
