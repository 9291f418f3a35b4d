import type { Cockpit, Migration, State } from '../base/model';
import { listFolder, type Reading } from './files';

export const DEFAULT_MIGRATIONS_DIR = 'drizzle';

export function readMigrations(reading: Reading, state: Pick<State, 'migrationsDir'>): Cockpit['migrations'] {
  const folder = state.migrationsDir ?? DEFAULT_MIGRATIONS_DIR;
  if (reading.source.kind(folder) !== 'folder') return undefined;
  // The setting may name Alembic's or Prisma's own folder, above the one that holds the migrations.
  const inner = ['versions', 'migrations'].find((name) => reading.source.kind(`${folder}/${name}`) === 'folder');
  return { folder, found: migrationsIn(reading, inner ? `${folder}/${inner}` : folder) };
}

function migrationsIn(reading: Reading, folder: string): Migration[] {
  const byId = new Map<string, Migration>();
  for (const entry of listFolder(reading, folder) ?? []) {
    const file = `${folder}/${entry.name}`;
    const id = entry.folder ? idOfFolder(reading, file, entry.name) : idOfFile(entry.name);
    if (!id) continue;
    const revisions = id.split('_').filter((part, at) => (at === 0 ? /\d/ : /^[0-9a-f]{12}$/).test(part));
    const migration = byId.get(id) ?? { id, file, names: [id, ...revisions] };
    migration.names.push(entry.name, entry.name.replace(/\.\w+$/, ''), file, `${entry.name}/migration.sql`);
    byId.set(id, migration);
  }
  return [...byId.values()];
}

function idOfFolder(reading: Reading, path: string, name: string): string | undefined {
  if (name === 'meta' || name.startsWith('__')) return undefined;
  return listFolder(reading, path)?.some((entry) => /\.sql$|^migration\./i.test(entry.name)) ? name : undefined;
}

/** A script counts only when it is numbered, since schema and index files share such folders. */
function idOfFile(name: string): string | undefined {
  if (name.startsWith('__') || name === 'env.py' || name.endsWith('.d.ts')) return undefined;
  const extension = /^\d/.test(name)
    ? /(?:[._](?:up|down))?\.(?:sql|py|[cm]?[jt]s)$/i
    : /(?:\.up|\.down)?\.(?:sql|py)$/i;
  return extension.test(name) ? name.replace(extension, '') : undefined;
}
