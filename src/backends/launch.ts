import { homedir } from 'node:os';
import { type PlatformPath, posix, win32 } from 'node:path';
import { simpleCommands } from '../model/shell';
import type { Host, LaunchRequest, Need, Place } from './backend';

export function pathsOn(platform: NodeJS.Platform): PlatformPath {
  return platform === 'win32' ? win32 : posix;
}

export function homeOf({ env, platform }: Host): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

export function projectAndParents({ project, platform }: Place): string[] {
  const { dirname } = pathsOn(platform);
  const folders = [project];
  for (let folder = project; dirname(folder) !== folder; folder = dirname(folder)) folders.push(dirname(folder));
  return folders;
}

/** A file in a CLI's own folder, which is `folder` in the user's home unless `variable` moves it. */
export function ownFile(host: Host, variable: string, folder: string, file: string): string {
  const { join } = pathsOn(host.platform);
  return join(host.env[variable] || join(homeOf(host), folder), file);
}

export function scratchFile(request: LaunchRequest, name: string): string {
  return pathsOn(request.platform).join(request.scratch, name);
}

/** A flag with its value, or nothing when there is no value. */
export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : [];
}

/** Resumes the requested session, or names a new one. */
export function namedSession(request: LaunchRequest): { args: string[]; sessionId: string } {
  return request.resume
    ? { args: ['--resume', request.resume], sessionId: request.resume }
    : { args: ['--session-id', request.newSessionId], sessionId: request.newSessionId };
}

/** A review that must be held read-only. */
export function isConfined(request: LaunchRequest): boolean {
  return !request.writes && request.permissions === 'strict';
}

/** The approved command lines and their parts, since CLIs judge each side of `&&`, `;` or a pipe by itself. */
export function approvedCommands({ commands }: LaunchRequest): string[] {
  const parts = commands.flatMap(simpleCommands).map(({ text }) => text);
  return [...new Set([...commands, ...parts].map((command) => command.trim()).filter(Boolean))];
}

/** Committing and pushing are the user's, unless they approved such a command. */
export function forbiddenCommands(request: LaunchRequest): string[] {
  const approved = approvedCommands(request);
  return ['git commit', 'git push'].filter((command) => !approved.some((line) => line.startsWith(command)));
}

export function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}

/** The standing notes of a job whose agent writes its report, after the instructions of the user's that share their place. */
export function standingAfter(own: string | undefined, request: LaunchRequest): string {
  return [own?.trim(), request.standing?.(true)].filter(Boolean).join('\n\n');
}

export const wholeBrief = (brief: string): string => brief;

/** The read-only git commands that a reviewer under a command filter may run. */
export const GIT_READS = ['git diff', 'git log', 'git show', 'git status'];

export function exchangeFile(request: LaunchRequest, name: 'brief.md' | 'report.md'): string {
  return pathsOn(request.platform).join(request.exchange, name);
}

const MOST_NAMES = 100;

/** The denied paths as a command would spell them, shortest first. There is a limit, since each becomes several rules. */
export function deniedNames({ denied = [] }: LaunchRequest): string[] {
  return denied.toSorted((one, other) => one.length - other.length).slice(0, MOST_NAMES);
}

/** Wildcard patterns for a command line that names a denied path, alone or after a folder or a git revision. */
export function namingDenied(request: LaunchRequest): string[] {
  return deniedNames(request).flatMap((path) =>
    [' ', '/', ':'].flatMap((before) =>
      (path.endsWith('/') ? ['*'] : ['', ' *']).map((after) => `*${before}${path}${after}`),
    ),
  );
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export const BUBBLEWRAP = { program: 'bwrap', install: 'install the bubblewrap package, as in apt install bubblewrap' };
const SOCAT = { program: 'socat', install: 'install the socat package, as in apt install socat' };

/** What the sandbox that a user can turn on in Claude Code or Droid needs. */
export function ownSandboxNeeds({ platform }: Host, enabled: boolean): Need[] {
  return enabled && platform === 'linux' ? [BUBBLEWRAP, SOCAT] : [];
}
