import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { programOnPath } from '../../files/programs';
import { prepareTry } from '../../jobs/morning/try';
import type { Env } from '../../model/agent';
import { CockpitError } from '../../model/errors';
import { printable } from '../../model/text';
import { contextOf } from '../jobs/options';
import type { Handler } from '../shell/command';
import { EXIT } from '../shell/command';
import { say } from '../shell/say';

const STOPS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export const tryQueue: Handler = async (call) => {
  const [, run, extra] = call.args;
  if (extra !== undefined) throw new CockpitError('usage', '"queue try" takes one run.');
  const start = await prepareTry(await contextOf(call), { run, trustGates: call.flag('trust-gates') });
  const stop = new AbortController();
  for (const signal of STOPS) process.once(signal, () => stop.abort());
  await start({
    signal: stop.signal,
    say: call.note,
    onOutput: (text) => process.stderr.write(printable(stripVTControlCharacters(text))),
    onReady(url) {
      say(call, { version: 1, url }, `The app is at ${url} until you press Ctrl+C.`);
      if (call.ask.hasPerson) openInBrowser(url, call.env);
    },
  });
  call.note(stop.signal.aborted ? 'The app is stopped.' : 'The app has ended by itself.');
  return stop.signal.aborted ? EXIT.ok : EXIT.attention;
};

function openInBrowser(url: string, env: Env): void {
  const opener = programOnPath({ darwin: 'open', win32: 'explorer' }[process.platform as string] ?? 'xdg-open', env);
  if (opener)
    spawn(opener, [url], { env, stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref();
}
