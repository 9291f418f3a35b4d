import type { Cockpit, Migration } from './model';

const FLYWAY_VERSION = /^V(\d+(?:[._]\d+)*)__/;
const LEADING_NUMBER = /^(\d+(?:[._-]\d+)*)(?=[_-]|$)/;
const WAY_BACK = /[._-](?:down|rollback|undo)\.\w+$/i;
/** A larger first number is a date or a time, and no place in a sequence. */
const FIRST_YEAR = 1970;
const DIGITS_TO_THE_SECOND = 14;

interface Numbered {
  number: string;
  /** What follows a dot, such as a database's name, makes a variant of the same migration. */
  name: string;
  files: string[];
}

/** The numbers that more than one migration has. A migration that is a folder is named by that folder. */
export function repeatedMigrations({ migrations }: Pick<Cockpit, 'migrations'>): { number: string; files: string[] }[] {
  const all = migrations?.found.flatMap((migration) => numbered(migration, migrations.folder)) ?? [];
  // Django keeps both numbers when two lines of work meet, and joins them with a later migration.
  const joinedBelow = all
    .filter(({ name, files }) => /^_merge(?:_|$)/.test(name) && files.every(isPython))
    .reduce((most, { number }) => Math.max(most, Number.parseInt(number, 10)), 0);
  const byNumber = new Map<string, Numbered[]>();
  for (const each of all.filter(({ number }) => Number.parseInt(number, 10) >= joinedBelow)) {
    const key = each.number.replace(/\D/g, '.').replace(/\b0+(?=\d)/g, '');
    byNumber.set(key, [...(byNumber.get(key) ?? []), each]);
  }
  return [...byNumber.values()].flatMap((same) =>
    same[0] && new Set(same.map(({ name }) => name)).size > 1
      ? { number: same[0].number, files: same.flatMap(({ files }) => files).sort() }
      : [],
  );
}

function numbered({ id, names }: Migration, folder: string): Numbered[] {
  const files = [...new Set(names.filter((name) => name.startsWith(`${folder}/`)))];
  const version = FLYWAY_VERSION.exec(id);
  const [prefix, number] = version ?? LEADING_NUMBER.exec(id) ?? [];
  if (!prefix || !number || files.every((file) => WAY_BACK.test(file))) return [];
  // Django names a squash after the first migration that it replaces.
  if (id.includes('_squashed_') && files.every(isPython)) return [];
  // Many migrations may share a day. Only the tools for plain SQL files take a time for a migration's identity.
  const identifies =
    version ||
    Number.parseInt(number, 10) < FIRST_YEAR ||
    (number.replace(/\D/g, '').length >= DIGITS_TO_THE_SECOND && files.every((file) => file.endsWith('.sql')));
  return identifies ? [{ number, name: id.slice(prefix.length).replace(/\..*/, ''), files }] : [];
}

function isPython(file: string): boolean {
  return file.endsWith('.py');
}
