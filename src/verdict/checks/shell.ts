/** One simple command of a shell line. */
export interface SimpleCommand {
  /** The program and its arguments, without their quotes. */
  words: string[];
  /** The files that its standard output is sent to. */
  outputs: string[];
  /** It stands beside `||`, so the line's success does not show that it ran and succeeded. */
  optional: boolean;
}

const TOKEN = /#.*|\d?>>?&?|<<|<|&&|\|\||[;|&()\n]|(?:"[^"]*"|'[^']*'|[^\s"';|&()<>])+/g;
const SHELL = /^(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)$/;
const SCRIPT_FLAG = /^(?:-l?c|-command|\/c)$/i;

/** Reads a command line well enough to tell which programs got which files. What it cannot follow, it leaves out. */
export function shellSteps(line: string): SimpleCommand[] {
  let step: SimpleCommand = { words: [], outputs: [], optional: false };
  const steps = [step];
  let operator = '';
  let hereDocument = false;
  for (const [token] of line.matchAll(TOKEN)) {
    // The rest is text for the command, however much it looks like commands.
    if (token === '\n' && hereDocument) break;
    if (/^(?:&&|\|\||[;|&()\n])$/.test(token)) {
      step.optional ||= token === '||';
      step = { words: [], outputs: [], optional: token === '||' };
      steps.push(step);
    } else if (/^\d?[<>]/.test(token)) {
      operator = token;
      hereDocument ||= token === '<<';
    } else if (!token.startsWith('#')) {
      const word = token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
      if (/^1?>>?$/.test(operator)) step.outputs.push(word);
      else if (operator === '' || operator === '<') step.words.push(word);
      operator = '';
    }
  }
  return steps.filter(({ words }) => words.length > 0).flatMap(withoutShell);
}

/** The program's name, without its folder or `.exe`. */
export function programOf({ words: [program = ''] }: SimpleCommand): string {
  return program.toLowerCase().replace(/^.*[\\/]|\.exe$/g, '');
}

function withoutShell(step: SimpleCommand): SimpleCommand[] {
  const at = SHELL.test(programOf(step)) ? step.words.findIndex((word) => SCRIPT_FLAG.test(word)) : -1;
  if (at < 0) return [step];
  return shellSteps(step.words.slice(at + 1).join(' ')).map(({ words, outputs, optional }) => ({
    words,
    outputs: [...outputs, ...step.outputs],
    optional: optional || step.optional,
  }));
}
