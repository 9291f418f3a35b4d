import { isDeepStrictEqual } from 'node:util';
import { encodeText, requireEncodable } from '../files/decode';
import { realPath } from '../files/paths';
import { readText } from '../files/read';
import { writeAtomic } from '../files/write';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf } from '../model/unknown';
import { parseToml } from './config';
import { withValue } from './config-text';

export type ConfigEntry = [table: string, key: string, value: string | boolean];

/** Writes answers that the user asked us to keep into config.toml. */
export async function remember(path: string, entries: ConfigEntry[]): Promise<void> {
  const file = readText(path) ?? { text: '', encoding: 'utf8' };
  const expected = await parseToml(file.text, path);
  let text = file.text;
  for (const [table, key, value] of entries) {
    text = withValue(text, table, key, value);
    expected[table] = { ...fieldsOf(expected[table]), [key]: value };
  }
  // Inline tables and dotted keys are beyond a line edit, and the parser is the one to notice.
  const actual = await parseToml(text, path).catch(() => ({}));
  if (!isDeepStrictEqual(plain(actual), plain(expected))) {
    const lines = entries.map(([table, key, value]) => `${key} = ${JSON.stringify(value)} under [${table}]`);
    throw new CockpitError(
      'config',
      `${path} is laid out in a way we cannot edit safely. Set ${lines.join(', ')} yourself.`,
    );
  }
  requireEncodable({ ...file, text }, path);
  // A config kept in a dotfiles repository is often a link, which a rename would replace.
  writeAtomic(realPath(path), encodeText({ text, encoding: file.encoding }));
}

function plain(document: Fields): unknown {
  return JSON.parse(JSON.stringify(document));
}
