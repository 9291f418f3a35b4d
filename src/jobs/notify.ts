// The user's `notify` command. What an agent wrote reaches it as data, and never in its command line.

import { spawn } from 'node:child_process';
import { readRun } from '../history/read-run';
import { messageOf } from '../model/errors';
import type { QueuedSlice } from '../model/queue';
import { oneLine, printable } from '../model/text';
import { loadConfig } from '../routing/config';
import type { Project } from '../runs/project';
import { publicRun } from '../verdict/show/json';

const TIME_LIMIT_MS = 60_000;

/** Tells of a queue's end, or of the slice that first needs the user. It never fails. */
export async function notify(project: Project, id: string, parked?: QueuedSlice): Promise<void> {
  try {
    const command = (await loadConfig(project.env)).settings.notify;
    if (!command?.trim()) return;
    const run = await readRun(project, id);
    const said = parked
      ? `"${parked.title}" needs you. ${parked.question ?? parked.reason}`
      : `The queue has ended. ${run.reason}`;
    const facts = {
      event: parked ? 'needs-you' : 'ended',
      project: project.root,
      message: printable(oneLine(said, 500)),
    };
    const env = {
      ...project.env,
      ELECTRON_RUN_AS_NODE: undefined,
      COCKPIT_EVENT: facts.event,
      COCKPIT_RUN: id,
      COCKPIT_PROJECT: facts.project,
      COCKPIT_MESSAGE: facts.message,
    };
    const child = spawn(command, {
      shell: true,
      cwd: project.root,
      env,
      stdio: ['pipe', 'inherit', 'inherit'],
      timeout: TIME_LIMIT_MS,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    child.stdin.on('error', () => {}).end(`${JSON.stringify({ version: 1, ...facts, run: publicRun(run) })}\n`);
    const ending = await new Promise((resolve, reject) =>
      child.once('error', reject).once('exit', (code, signal) => resolve(code ?? signal)),
    );
    child.stdin.destroy();
    if (ending !== 0) console.error(`The notify command failed (${ending}).`);
  } catch (error) {
    console.error(`The notify command was not run: ${messageOf(error)}`);
  }
}
