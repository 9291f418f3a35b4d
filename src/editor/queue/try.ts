import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { prepareTry } from '../../jobs/morning/try';
import { messageOf } from '../../model/errors';
import { printable } from '../../model/text';
import { lookingOffers } from '../../verdict/show/queue-offers';
import type { Hub } from '../shell/hub';
import type { RunRef } from '../shell/refs';
import { queueContext, queueFor } from './queue-for';

const CTRL_C = '\x03';

/** The app lives as long as its terminal does. */
export async function tryIt(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const queue = await queueFor(hub, ref, (run) => lookingOffers(run).length > 0);
  const start = await prepareTry(await queueContext(hub, queue), { run: queue.run.id });
  const [written, stop] = [new vscode.EventEmitter<string>(), new AbortController()];
  const onOutput = (text: string) => written.fire(printable(stripVTControlCharacters(text)).replaceAll('\n', '\r\n'));
  const say = (text: string) => onOutput(`${text}\n`);
  const onReady = (url: string) => {
    say(`The app is at ${url} until you press Ctrl+C or close this terminal.`);
    void vscode.env.openExternal(vscode.Uri.parse(url));
  };
  const pty: vscode.Pseudoterminal = {
    onDidWrite: written.event,
    open: () =>
      void start({ signal: stop.signal, say, onOutput, onReady })
        .then(() => (stop.signal.aborted ? 'The app is stopped.' : 'The app has ended by itself.'), messageOf)
        .then(say),
    close: () => stop.abort(),
    handleInput: (data) => data === CTRL_C && stop.abort(),
  };
  vscode.window
    .createTerminal({ name: 'Try it', pty, iconPath: new vscode.ThemeIcon('play'), isTransient: true })
    .show();
}
