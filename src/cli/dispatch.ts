import { readFileSync } from 'node:fs';
import { nearest } from '../files/nearest';
import { shippedPath } from '../files/shipped';
import { stackOf } from '../files/stack';
import { JOBS } from '../model/actions';
import { adviceFor, CockpitError, messageOf } from '../model/errors';
import { printable } from '../model/text';
import { fieldsOf, parseJson } from '../model/unknown';
import { COMMANDS } from './commands';
import { commandHelp, generalHelp } from './help';
import { note, parseCall, print, printJson } from './shell/call';
import { EXIT } from './shell/command';

/** Runs one command line and resolves to its exit code. */
export async function dispatch(argv: string[]): Promise<number> {
  try {
    return await run(argv);
  } catch (error) {
    const known = error instanceof CockpitError;
    const message = known ? adviceFor(error, 'terminal') : `Harness Cockpit failed unexpectedly: ${messageOf(error)}`;
    if (wantsJson(argv)) printJson({ error: { code: known ? error.code : 'internal', message: printable(message) } });
    else note(known || !(error instanceof Error) ? message : `${message}\n${stackOf(error)}`);
    return known ? EXIT.notStarted : EXIT.unverified;
  }
}

async function run([name, ...rest]: string[]): Promise<number> {
  if (name === '--version') {
    print(String(fieldsOf(parseJson(readFileSync(shippedPath('package.json'), 'utf8'))).version));
    return EXIT.ok;
  }
  if (name === undefined || ['help', '--help', '-h'].includes(name)) {
    const topic = COMMANDS.find((command) => command.name === rest[0]);
    print(topic ? commandHelp(topic) : generalHelp(COMMANDS));
    return EXIT.ok;
  }
  const command = COMMANDS.find((candidate) => candidate.name === name);
  if (!command) throw notACommand(name);
  const call = parseCall(command, rest);
  if (call.flag('help')) {
    print(commandHelp(command));
    return EXIT.ok;
  }
  const code = await (await command.load())(call);
  call.nameUnused(true);
  return code;
}

function notACommand(word: string): CockpitError {
  const names = COMMANDS.map(({ name }) => name);
  const lines = Object.values(JOBS).flatMap(({ job: [, , line] }) =>
    typeof line === 'function' ? line({}).split(' ', 2).join(' ') : (line ?? []),
  );
  const meant = lines.find((line) => line.endsWith(` ${word}`)) ?? nearest(word, names);
  const advice = meant ? `Did you mean "cockpit ${meant}"?` : 'Run "cockpit --help" for the list.';
  return new CockpitError('usage', `"${word}" is not a command. ${advice}`);
}

/** Read from the raw arguments, because the error may be that they do not parse. */
function wantsJson(argv: string[]): boolean {
  return argv.some(
    (arg, at) => arg === '--json' || arg === '--format=json' || (arg === '--format' && argv[at + 1] === 'json'),
  );
}
