import { AsyncLocalStorage } from 'node:async_hooks';

const command = new AsyncLocalStorage<{ folder?: string }>();

/** Runs a command that may come to be about one folder. Commands that overlap each keep their own. */
export function asCommand<T>(run: () => T): T {
  return command.run({}, run);
}

/** From here on, the running command's questions name this folder. Undefined where the window has only one. */
export function nameFolder(folder: string | undefined): void {
  const running = command.getStore();
  if (running) running.folder = folder;
}

export function withFolder(title: string): string {
  const folder = command.getStore()?.folder;
  return folder && !title.startsWith(`${folder}: `) ? `${folder}: ${title}` : title;
}
