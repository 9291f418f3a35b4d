import { splitLines } from '../../model/lines';
import { someOf } from '../../model/text';
import { repeatedMigrations } from '../base/migrations';
import type { Cockpit, Migration } from '../base/model';
import { DEFAULT_MIGRATIONS_DIR } from '../read/migrations';
import { atKey, type Report, type Rule, report, stateRepair } from './finding';

export const MIGRATION_RULES: Rule[] = [
  { id: 'MIGRATION-001', severity: 'fail', needs: 'state', find: folderMissing },
  { id: 'MIGRATION-002', severity: 'fail', needs: 'state', find: listDiffers },
  { id: 'MIGRATION-003', severity: 'warn', needs: 'state', find: listMissing },
  { id: 'MIGRATION-004', severity: 'warn', needs: 'state', find: staleInNextPrompt },
  { id: 'MIGRATION-005', severity: 'warn', needs: 'state', find: numberRepeated },
];

/** The migrations on disk that a cockpit which tracks them does not list. */
export function unlistedMigrations({ state, migrations }: Cockpit): Migration[] {
  if (!state.migrationsApplied || !migrations) return [];
  const listed = new Set(state.migrationsApplied.map(({ text }) => text));
  return migrations.found.filter(({ names }) => !names.some((name) => listed.has(name)));
}

function folderMissing(cockpit: Cockpit): Report[] {
  const { migrationsApplied, migrationsDir } = cockpit.state;
  if (!migrationsApplied?.length || cockpit.migrations) return [];
  const message = `Migrations are listed, but ${migrationsDir ?? DEFAULT_MIGRATIONS_DIR} is not a folder.`;
  const place = atKey(cockpit, migrationsDir ? 'migrations_dir' : 'migrations_applied');
  return [report(place, message, 'Set migrations_dir to the folder that holds them.')];
}

function listDiffers(cockpit: Cockpit): Report[] {
  const { migrations, state } = cockpit;
  if (!migrations) return [];
  const onDisk = new Set(migrations.found.flatMap(({ names }) => names));
  const phantoms = (state.migrationsApplied ?? [])
    .filter(({ text }) => !onDisk.has(text))
    .map((listed) => {
      const repair = stateRepair(cockpit, `Remove ${listed.text} from the list`, {
        removeFrom: 'migrations_applied',
        item: listed.text,
      });
      const message = `The migration ${listed.text} is listed as applied, but it is not in ${migrations.folder}.`;
      return report(listed, message, 'Restore it, or remove it from migrations_applied.', repair);
    });
  const ids = unlistedMigrations(cockpit).map(({ id }) => id);
  if (ids.length === 0) return phantoms;
  const repair = stateRepair(
    cockpit,
    'List them as applied',
    ...ids.map((item) => ({ addTo: 'migrations_applied', item })),
  );
  const message = `These migrations are in ${migrations.folder}, but not in migrations_applied: ${someOf(ids)}.`;
  return [...phantoms, report(atKey(cockpit, 'migrations_applied'), message, 'Apply them, then list them.', repair)];
}

function listMissing(cockpit: Cockpit): Report[] {
  const { migrationsApplied, migrationsDir, faulty } = cockpit.state;
  const ids = cockpit.migrations?.found.map(({ id }) => id) ?? [];
  if (!migrationsDir || migrationsApplied || ids.length === 0 || faulty.includes('migrations_applied')) return [];
  const repair = stateRepair(cockpit, 'List them as applied', { set: 'migrations_applied', to: ids });
  const message = `${migrationsDir} holds migrations, and there is no migrations_applied to check them against.`;
  return [report(atKey(cockpit, 'migrations_dir'), message, 'List the applied ones.', repair)];
}

/** Only migrations numbered in sequence have a next one. */
function staleInNextPrompt({ migrations, nextSlice }: Cockpit): Report[] {
  const numbers = migrations?.found.map(({ id }) => /^\d{3,5}(?=[_-])/.exec(id)?.[0] ?? '') ?? [];
  const width = numbers[0]?.length;
  if (!nextSlice || !width || numbers.includes('')) return [];
  const mention = new RegExp(`(?<![\\w.-])(\\d{${width}})_[a-z][\\w-]*|\\bmigration \`?(\\d{${width}})\\b(?!-)`, 'gi');
  const mentions = splitLines(nextSlice.text).flatMap((text, at) =>
    Array.from(text.matchAll(mention), ([whole, named, bare]) => ({
      name: bare ?? whole,
      number: Number(named ?? bare),
      line: at + 1,
    })),
  );
  const next = numbers.reduce((most, number) => Math.max(most, Number(number)), 0) + 1;
  const mentioned = new Set(mentions.map(({ number }) => number));
  let last = next;
  while (mentioned.has(last) && mentioned.has(last + 1)) last++;
  const accepted = new Set(migrations?.found.flatMap(({ names }) => names));
  return mentions.flatMap(({ name, number, line }) => {
    if (accepted.has(name) || (number >= next && number <= last)) return [];
    accepted.add(name);
    const fix = `The next migration is number ${String(next).padStart(width, '0')}: correct the prompt.`;
    return report(
      { file: nextSlice.file, line },
      `The migration ${name} does not exist, and its number is not the next one.`,
      fix,
    );
  });
}

/** It only warns, since a migration that a database has applied cannot be renamed. */
function numberRepeated(cockpit: Cockpit): Report[] {
  const place = atKey(cockpit, cockpit.state.migrationsApplied ? 'migrations_applied' : 'migrations_dir');
  return repeatedMigrations(cockpit).map(({ number, files }) =>
    report(
      place,
      `More than one migration has the number ${number}: ${someOf(files)}.`,
      'Give the later one the next free number, unless a database has already applied it.',
    ),
  );
}
