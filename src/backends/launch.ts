import { homedir } from 'node:os';
import { type PlatformPath, posix, win32 } from 'node:path';
import type { Env } from '../model/agent';
import { type Fields, fieldsOf, parseJson } from '../model/unknown';
import type { LaunchRequest } from './backend';
import { realDisk } from './disk';

export interface Host {
  env: Env;
  platform: NodeJS.Platform;
}

export function pathsOn(platform: NodeJS.Platform): PlatformPath {
  return platform === 'win32' ? win32 : posix;
}

export function homeOf({ env, platform }: Host): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

export function projectAndParents({ project, platform }: LaunchRequest): string[] {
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
  const parts = commands.flatMap((line) => line.match(/(?:"[^"]*"|'[^']*'|>&|[^;&|\n])+/g) ?? []);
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

export const wholeBrief = (brief: string): string => brief;

/** The read-only git commands that a reviewer under a command filter may run. */
export const GIT_READS = ['git diff', 'git log', 'git show', 'git status'];

export function exchangeFile(request: LaunchRequest, name: 'brief.md' | 'report.md'): string {
  return pathsOn(request.platform).join(request.exchange, name);
}

/** The JSON object in a CLI's settings file. It is empty when the file is missing or holds something else. */
export function settingsIn(path: string): Fields {
  return fieldsOf(parseJson(realDisk.text(path)));
}
