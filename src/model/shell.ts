/** One simple command of a shell line. */
export interface SimpleCommand {
  /** As written. */
  text: string;
  /** The program and its arguments, without their quotes. */
  words: string[];
  /** The same, as written. */
  written: string[];
  /** The files that its standard output is sent to. */
  outputs: string[];
}

const TOKEN = /#.*|\d?>>?&?|<<|<|&&|\|\||[;|&()\n]|(?:"[^"]*"|'[^']*'|\$\([^()]*\)|\\[;|&()]|[^\s"';|&()<>])+/g;
const SUBSTITUTION = /'[^']*'|\$\(([^()]*)\)/g;

/** Reads a command line well enough to tell which programs got which words. What it cannot follow, it leaves out. */
export function simpleCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand | undefined;
  let start = 0;
  let operator = '';
  let hereDocument = false;
  for (const { 0: token, index } of line.matchAll(TOKEN)) {
    // The rest is text for the command, however much it looks like commands.
    if (token === '\n' && hereDocument) break;
    if (token.startsWith('#')) continue;
    if (/^(?:&&|\|\||[;|&()\n])$/.test(token)) {
      command = undefined;
      continue;
    }
    if (!command) {
      command = { text: '', words: [], written: [], outputs: [] };
      commands.push(command);
      start = index;
    }
    command.text = line.slice(start, index + token.length);
    if (/^\d?[<>]/.test(token)) {
      operator = token;
      hereDocument ||= token === '<<';
      continue;
    }
    const word = token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
    if (/^1?>>?$/.test(operator)) command.outputs.push(word);
    else if (operator === '' || operator === '<') {
      command.words.push(word);
      command.written.push(token);
    }
    operator = '';
    for (const [, inner] of token.matchAll(SUBSTITUTION)) if (inner) commands.push(...simpleCommands(inner));
  }
  return commands.filter(({ words }) => words.length > 0);
}

/** Every stretch of a line that may be a command, also inside quotes or a here-document: for checks that must miss none. */
export function possibleCommands(line: string): string[] {
  return line.split(/[;&|()\n]+/);
}

const SHELL = /^(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)$/;
const SCRIPT_FLAG = /^(?:-l?c|-command|\/c)$/i;

/** The same, with the commands of `sh -c "…"` in place of the shell. */
export function shellCommands(line: string): SimpleCommand[] {
  return simpleCommands(line).flatMap((command) => {
    const at = SHELL.test(programOf(command)) ? command.words.findIndex((word) => SCRIPT_FLAG.test(word)) : -1;
    if (at < 0) return command;
    return shellCommands(command.words.slice(at + 1).join(' ')).map((inner) => ({
      ...inner,
      outputs: [...inner.outputs, ...command.outputs],
    }));
  });
}

/** The program's name, without its folder or `.exe`. */
export function programOf({ words: [program = ''] }: SimpleCommand): string {
  return program.toLowerCase().replace(/^.*[\\/]|\.exe$/g, '');
}
