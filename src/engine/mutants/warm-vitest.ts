// One vitest process for many runs. It ends with a run that hangs, and the next run starts another.

import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Narrowed } from '../../evidence/experiments/narrow';
import { MEGABYTE } from '../../files/read';
import { fillTemplate } from '../../files/shipped';
import type { Execution } from '../agent/execution';
import type { ShellCommand } from '../agent/shell-command';
import { runCommand } from '../agent/shell-command';

export interface Ran {
  /** `not-run`: it did not start, or was stopped. */
  result: 'passed' | 'failed' | 'hung' | 'not-run';
  output: string;
}

interface Process {
  input: PassThrough;
  stop: AbortController;
  ended: Promise<unknown>;
}

const MOST_OUTPUT = 4 * MEGABYTE;

export class WarmVitest {
  private process?: Process;
  private output = '';
  private onOutput = () => {};

  constructor(
    private readonly execution: Execution,
    private readonly id: string,
    private readonly command: Pick<ShellCommand, 'cwd' | 'timeoutSeconds'> &
      Omit<NonNullable<Narrowed['vitest']>, 'tests'>,
  ) {}

  /** `changed` are the full paths of the files that may differ from what it has seen. */
  async run(tests: string[], changed: string[], seconds: number): Promise<Ran> {
    this.process ??= this.start();
    const { input, ended } = this.process;
    const [mark, timer] = [randomUUID(), new AbortController()];
    this.output = '';
    const answered = new Promise<Ran['result']>((resolve) => {
      this.onOutput = () => {
        const word = new RegExp(`${mark} (passed|failed)`).exec(this.output)?.[1];
        if (word) resolve(word === 'passed' ? word : 'failed');
      };
    });
    input.write(`${JSON.stringify({ changed, tests, mark })}\n`);
    const late = sleep(seconds * 1000, 'hung' as const, { signal: timer.signal });
    const result = await Promise.race([answered, late, ended.then(() => 'not-run' as const)]);
    timer.abort();
    if (result === 'hung' || result === 'not-run') await this.close();
    return { result, output: this.output };
  }

  async close(): Promise<void> {
    this.process?.stop.abort();
    this.process?.input.end();
    await this.process?.ended;
    this.process = undefined;
  }

  private start(): Process {
    const { execution, command } = this;
    const [input, stop] = [new PassThrough(), new AbortController()];
    const driver = `data:text/javascript,${encodeURIComponent(fillTemplate('vitest-again.mjs'))}`;
    const onOutput = (chunk: Buffer) => {
      this.output = (this.output + chunk).slice(-MOST_OUTPUT);
      this.onOutput();
    };
    const line = [...command.variables, 'node -e "import(process.env.COCKPIT_VITEST)" --', ...command.args].join(' ');
    const place = {
      ...execution,
      env: { ...execution.env, COCKPIT_VITEST: driver },
      signal: AbortSignal.any([execution.signal, stop.signal]),
    };
    const ended = runCommand(place, this.id, { ...command, line, logName: 'vitest.log', talk: { input, onOutput } }, 1);
    return { input, stop, ended };
  }
}
