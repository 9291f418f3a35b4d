import { spawn, spawnSync } from 'node:child_process';
import { basename, dirname } from 'node:path';
import { decodeText } from '../files/decode';
import { realPath } from '../files/paths';
import { programOnPath } from '../files/programs';
import type { Env } from '../model/agent';
import { CockpitError, codeOf } from '../model/errors';
import { NO_REPOSITORY } from '../model/git-variables';
import { oneLine } from '../model/text';

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** Let the repository's hooks run: for the commits and pushes that the user asked for, and nothing else. */
  hooks?: boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Newer gits also take hooks from their settings. These two events are the ones that our commands set off. */
const NO_HOOKS = [
  'core.hooksPath=/dev/null',
  'hook.post-index-change.enabled=false',
  'hook.reference-transaction.enabled=false',
];
const NOT_INHERITED: Env = { ...NO_REPOSITORY, GIT_DIFF_OPTS: undefined };

/** Standard output as text. A non-zero exit is an error with git's own message. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString();
}

export async function gitBytes(cwd: string, args: string[], options?: GitOptions): Promise<Buffer> {
  return outputOf(cwd, await runGit(cwd, args, options));
}

export function outputOf(cwd: string, { exitCode, stdout, stderr }: GitResult): Buffer {
  if (exitCode !== 0) throw new CockpitError('git', `git failed in ${cwd}: ${oneLine(stderr || `${stdout}`, 600)}`);
  return stdout;
}

/** Trimmed standard output, or undefined when git says no. */
export async function tryGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  const { exitCode, stdout } = await runGit(cwd, args, options);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}

function invocation(cwd: string, args: string[], options: GitOptions) {
  const quiet = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
  if (!options.hooks) quiet.push(...NO_HOOKS.flatMap((setting) => ['-c', setting]));
  const env = { ...process.env, ...NOT_INHERITED, LC_MESSAGES: 'C', GIT_TERMINAL_PROMPT: '0', ...options.env };
  const program = programOnPath('git', env);
  return program === undefined
    ? undefined
    : ([program, [...quiet, ...args], { cwd, env, windowsHide: true }] satisfies Parameters<typeof spawn>);
}

/** Whether git tracks a file, under any letter case or through a link. Undefined outside a repository. */
export function isTracked(file: string): boolean | undefined {
  const [own, real] = [file, realPath(file)].map((path) => {
    const call = invocation(dirname(path), ['ls-files', '--error-unmatch', `:(icase,literal)${basename(path)}`], {});
    return call && spawnSync(...call).status;
  });
  if (own === 0 || real === 0) return true;
  return own === 1 ? false : undefined;
}

export function runGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const missing = `Could not run git in ${cwd}. Check that the folder exists, and that git is installed and on PATH.`;
    const call = invocation(cwd, args, options);
    if (!call) throw new CockpitError('no-git', missing);
    const child = spawn(...call);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (error) => {
      reject(codeOf(error) === 'ENOENT' ? new CockpitError('no-git', missing, { cause: error }) : error);
    });
    child.on('close', (exitCode) => {
      resolve({ exitCode: exitCode ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
    // Git may exit before it has read its input; the exit code tells the story.
    child.stdin.on('error', () => {});
    child.stdin.end(options.input);
  });
}

/** The entries of NUL-separated output. */
export function splitNul(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function joinNul(entries: string[]): string {
  return entries.map((entry) => `${entry}\0`).join('');
}

/** A path as git reads it where input is split by lines. */
export function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}

/** A file's text in a commit, for a caller that cannot wait. Undefined when the commit has no such file. */
export function committedText(root: string, commit: string, path: string): string | undefined {
  const call = invocation(root, ['cat-file', 'blob', `${commit}:${path}`], {});
  const result = call && spawnSync(...call);
  return result?.status === 0 ? decodeText(result.stdout).text : undefined;
}
