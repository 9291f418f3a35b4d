import { basename } from 'node:path';
import { splitLines } from '../../model/lines';
import { covers, inAnyFolder, type Settings, settingsText } from './settings-file';

/** What the .editorconfig files among `above` say about `path`. */
export function editorConfigSettings(path: string, above: string[]): Settings {
  const files = above.filter((file) => basename(file) === '.editorconfig');
  const top = files.findIndex((file) => /^root *= *true/im.test(settingsText(file)));
  const values = new Map<string, string>();
  for (const file of files.slice(0, top + 1 || undefined).reverse()) {
    let applies = false;
    for (const line of splitLines(settingsText(file)).map((each) => each.trim())) {
      const glob = /^\[(.+)\]$/.exec(line)?.[1];
      const [, key, value] = /^(\w+) *= *(\w+)/.exec(line.toLowerCase()) ?? [];
      if (glob) applies = covers(file, [inAnyFolder(glob)], path);
      else if (applies && key && value) values.set(key, value);
    }
  }
  const number = (key: string) => Number(values.get(key)) || undefined;
  const is = (key: string, value: string) => (values.has(key) ? values.get(key) === value : undefined);
  return {
    tabs: is('indent_style', 'tab'),
    indentWidth: number('indent_size') ?? number('tab_width'),
    lineWidth: number('max_line_length'),
    crlf: is('end_of_line', 'crlf'),
  };
}
