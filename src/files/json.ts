import { type Dirent, existsSync, linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GenericSchema, getDotPath, safeParse } from 'valibot';
import { CockpitError, codeOf } from '../model/errors';
import type { Infer } from '../model/schema';
import { fitting } from '../model/schema';
import { oneLine } from '../model/text';
import { parseJson } from '../model/unknown';
import { storageError, writeAtomic } from './write';

/** One of our own JSON files, or undefined when it is missing or damaged. */
export function readJson(path: string): unknown {
  try {
    return parseJson(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeJson(path: string, value: unknown): void {
  writeAtomic(path, `${JSON.stringify(value)}\n`, 0o600);
}

/** Writes a whole new file, or answers false when another process got there first. */
export function createJson(path: string, value: unknown): boolean {
  const draft = `${path}.${process.pid}.new`;
  writeJson(draft, value);
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw storageError(path, error);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The entries of a folder that may not exist. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The same, each with its kind. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A stored file as its schema reads it, or undefined when it is missing or does not fit. */
export function readStored<Schema extends GenericSchema>(path: string, schema: Schema): Infer<Schema> | undefined {
  return fitting(schema, readJson(path));
}

/** The same, for a file that cannot be done without: the error names the part that is wrong, then gives `advice`. */
export function requireStored<Schema extends GenericSchema>(
  path: string,
  schema: Schema,
  advice: string,
): Infer<Schema> {
  const result = safeParse(schema, readJson(path), { abortEarly: true });
  if (result.success) return result.output;
  const place = getDotPath(result.issues[0]);
  const problem = `${path} is missing, damaged, or from a newer version${place ? ` (at ${oneLine(place)})` : ''}.`;
  throw new CockpitError('unreadable', `${problem} ${advice}`);
}

/** For a file that need not exist, and must not be taken for absent when it is damaged. */
export function requireIfPresent<Schema extends GenericSchema>(
  path: string,
  schema: Schema,
  advice: string,
): Infer<Schema> | undefined {
  return existsSync(path) ? requireStored(path, schema, advice) : undefined;
}

/** Each JSON file of a folder that fits the schema. */
export function readAllStored<Schema extends GenericSchema>(folder: string, schema: Schema): Infer<Schema>[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readStored(join(folder, name), schema) ?? []);
}
