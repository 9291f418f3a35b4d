import { parseArgs } from 'node:util';
import { CockpitError, messageOf } from '../../model/errors';
import { printable } from '../../model/text';
import { paint } from '../../verdict/show/styled';
import type { Call, Command, Format, Option } from './command';
import { terminalAsk } from './terminal-ask';

export function optionsOf(command: Command): Record<string, Option> {
  const formats: Record<string, Option> = command.formats
    ? {
        format: { value: ['text', ...command.formats].join('|'), help: 'How to print the result' },
        json: { help: 'Short for --format json' },
      }
    : {};
  return { ...command.options, ...formats, help: { help: 'Show this help' } };
}

export function parseCall(command: Command, argv: string[]): Call {
  const refuse = (cause: string) => new CockpitError('usage', `${cause} See "cockpit ${command.name} --help".`);
  const options = optionsOf(command);
  const { values, positionals } = parse(options, argv, refuse);
  const all = (name: string) => [values[name] ?? []].flat().map(String);

  for (const [name, option] of Object.entries(options)) {
    if (option.value && !option.repeats && all(name).length > 1) throw refuse(`--${name} can be given only once.`);
  }
  if (!command.args && positionals.length > 0) throw refuse(`"${command.name}" takes no argument "${positionals[0]}".`);
  if (values.json && all('format').some((each) => each !== 'json'))
    throw refuse(`Give only one of --json and --format ${all('format')[0]}.`);
  const wanted = values.json ? 'json' : (all('format')[0] ?? 'text');
  const formats: Format[] = ['text', ...(command.formats ?? [])];
  const format = formats.find((candidate) => candidate === wanted);
  if (!format) throw refuse(`--format takes ${formats.join(', ')}, not "${wanted}".`);

  // --yes only answers what may be asked.
  const unused = new Set(Object.keys(values).filter((name) => !['yes', 'json', 'format'].includes(name)));
  let isFormatUnused = format !== 'text';
  const use = (name: string) => {
    unused.delete(name);
    return all(name);
  };
  const inFormat =
    <Result>(write: (result: Result) => void) =>
    (result: Result) => {
      isFormatUnused = false;
      write(result);
    };

  return {
    cwd: process.cwd(),
    env: process.env,
    args: positionals,
    format,
    ask: terminalAsk(values.yes === true),
    given: Object.keys(values),
    flag: (name) => use(name).length > 0 && values[name] === true,
    value: (name) => use(name)[0],
    values: use,
    nameUnused(atEnd) {
      const names = [...unused, ...(atEnd && isFormatUnused ? [values.json ? 'json' : `format ${format}`] : [])];
      for (const name of names) note(`--${name} has no effect here.`);
      unused.clear();
    },
    print,
    printLines: (lines) => process.stdout.write(`${paint(lines, hasColour(process.stdout))}\n`),
    printJson: inFormat(printJson),
    printMarkdown: inFormat(print),
    note,
  };
}

function parse(options: Record<string, Option>, args: string[], refuse: (cause: string) => Error) {
  const config: Record<string, { type: 'string' | 'boolean'; multiple?: boolean; short?: string }> = {};
  for (const [name, { value }] of Object.entries(options)) {
    config[name] = value ? { type: 'string', multiple: true } : { type: 'boolean' };
  }
  config.help = { type: 'boolean', short: 'h' };
  try {
    return parseArgs({ args, options: config, allowPositionals: true });
  } catch (error) {
    throw refuse(messageOf(error).replace(/\. To specify a positional.*|\.?$/s, '.'));
  }
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && stream.hasColors();
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON.stringify leaves DEL, the C1 controls and the bidirectional overrides raw, and a terminal may act on them.
  const escapeControl = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escapeControl);
  process.stdout.write(`${json}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
