/** One simple command of a shell line. */
export interface SimpleCommand {
  /** The program and its arguments, without their quotes. */
  words: string[];
  /** The files that its standard output is sent to. */
  outputs: string[];
}

const TOKEN = /#.*|\d?>>?&?|<<|<|&&|\|\||[;|&()\n]|(?:"[^"]*"|'[^']*'|[^\s"';|&()<>])+/g;
const SHELL = /^(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)$/;
const SCRIPT_FLAG = /^(?:-l?c|-command|\/c)$/i;

/** Reads a command line well enough to tell which programs got which files. What it cannot follow, it leaves out. */
export function shellCommands(line: string): SimpleCommand[] {
  let command: SimpleCommand = { words: [], outputs: [] };
  const commands = [command];
  let operator = '';
  let hereDocument = false;
  for (const [token] of line.matchAll(TOKEN)) {
    // The rest is text for the command, however much it looks like commands.
    if (token === '\n' && hereDocument) break;
    if (/^(?:&&|\|\||[;|&()\n])$/.test(token)) {
      command = { words: [], outputs: [] };
      commands.push(command);
    } else if (/^\d?[<>]/.test(token)) {
      operator = token;
      hereDocument ||= token === '<<';
    } else if (!token.startsWith('#')) {
      const word = token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
      if (/^1?>>?$/.test(operator)) command.outputs.push(word);
      else if (operator === '' || operator === '<') command.words.push(word);
      operator = '';
    }
  }
  return commands.filter(({ words }) => words.length > 0).flatMap(withoutShell);
}

/** The program's name, without its folder or `.exe`. */
export function programOf({ words: [program = ''] }: SimpleCommand): string {
  return program.toLowerCase().replace(/^.*[\\/]|\.exe$/g, '');
}

function withoutShell(command: SimpleCommand): SimpleCommand[] {
  const at = SHELL.test(programOf(command)) ? command.words.findIndex((word) => SCRIPT_FLAG.test(word)) : -1;
  if (at < 0) return [command];
  return shellCommands(command.words.slice(at + 1).join(' ')).map(({ words, outputs }) => ({
    words,
    outputs: [...outputs, ...command.outputs],
  }));
}
