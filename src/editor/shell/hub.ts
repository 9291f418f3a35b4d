import * as vscode from 'vscode';
import { type Context, openContext } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import { editorAsk } from './ask';
import { Cockpits } from './cockpits';
import { asCommand, nameFolder } from './command-folder';
import { COMMANDS, type CommandSpec, commandId, type Handlers, type Surface } from './commands';
import { Drafts } from './drafts';
import { reportFailure } from './failures';
import { ReadOnlyTexts } from './read-only';
import { RunIndex } from './run-index';
import { Workspace } from './workspace';

/** What every surface of the extension shares. */
export class Hub {
  readonly log: vscode.LogOutputChannel;
  readonly workspace: Workspace;
  readonly runs: RunIndex;
  readonly texts: ReadOnlyTexts;
  readonly drafts: Drafts;
  readonly cockpits: Cockpits;

  constructor(readonly extension: vscode.ExtensionContext) {
    this.log = this.own(vscode.window.createOutputChannel('Harness Cockpit', { log: true }));
    this.workspace = this.own(new Workspace());
    this.runs = this.own(new RunIndex(this.workspace, this.log));
    this.texts = this.own(new ReadOnlyTexts());
    this.drafts = this.own(new Drafts(this.workspace));
    this.cockpits = new Cockpits(this);
  }

  own<T extends vscode.Disposable>(disposable: T): T {
    this.extension.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers a surface's commands. A hidden command can still be called, so trust is checked here. */
  serve<S extends Surface>(surface: S, handlers: Handlers<S>): void {
    for (const [name, { takes, untrusted }] of Object.entries<CommandSpec>(COMMANDS[surface])) {
      // `Handlers` has already held each handler to what its `takes` returns.
      const handler = handlers[name as keyof Handlers<S>] as (...args: unknown[]) => unknown;
      this.own(
        vscode.commands.registerCommand(commandId(name), (...given: unknown[]) =>
          this.guard(() => {
            if (!untrusted) requireTrust();
            return asCommand(() => handler(...takes(...given)));
          }),
        ),
      );
    }
  }

  /** Runs something for the user, and tells them if it fails. A dismissed question is no failure. */
  async guard(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      void reportFailure(error, this.log);
    }
  }

  /** What a job needs in order to be prepared from a folder. */
  async context(cwd: string): Promise<Context> {
    requireTrust();
    nameFolder(this.workspace.nameOf(cwd));
    const context = await openContext({
      cwd,
      env: this.workspace.env,
      ask: editorAsk,
      wording: 'editor',
      host: vscode.env.appName,
    });
    this.workspace.add(context);
    return context;
  }
}

function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new CockpitError(
    'untrusted',
    'This folder is not trusted, so nothing was started. Agents, gates and git can all run code from the folder. Trust it to go on.',
  );
}
