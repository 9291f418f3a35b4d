// Where a writer went. Only stated paths bind; those that its task merely mentions are hints.

import { isUnder } from '../files/paths';
import { isTest } from '../model/file-kinds';
import type { Check } from '../model/finding';
import type { FileChange, UnstatedPath } from '../model/record';
import { someOf } from '../model/text';
import { CHECK, failed, passed } from './checks';

export interface PathBounds {
  /** The stated paths. With none, the whole project may change. */
  allow: string[];
  hints: string[];
  /** What may change beside those: lockfiles, and paths that the user has accepted. */
  companions: string[];
  /** The cockpit's own folders. */
  state: string[];
}

/** Where a project keeps the settings of agent CLIs, its deny rules among them. */
export const AGENT_SETTINGS = [
  '**/.{claude,codex,gemini,cursor,grok,factory,opencode,agent,agents}/**',
  '**/{.mcp.json,opencode.json,opencode.jsonc,.cursorrules,.cursorignore,.geminiignore}',
];
/** Files that steer an agent, or that run later with nobody watching. */
export const GUARDED = [
  ...AGENT_SETTINGS,
  '**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override,GEMINI}.md',
  '**/.vscode/{settings,tasks,mcp}.json',
  '.github/{copilot-instructions.md,{copilot,instructions,agents,hooks,workflows,actions}/**}',
  '{.gitea,.forgejo}/workflows/**',
  '.{ci,circleci,buildkite,woodpecker,gitlab/ci}/**',
  '**/{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,azure-pipelines,bitbucket-pipelines,appveyor}.{yml,yaml}',
  '**/Jenkinsfile',
  '**/{.husky,.githooks,.lefthook,.git/hooks}/**',
  '.git/config',
  '**/{.pre-commit-config,lefthook,.lefthook,lefthook-local}.{yml,yaml,toml,json}',
];
/** Husky writes these itself, on every install. */
const GENERATED = ['**/.husky/_/**'];

export async function pathMatcher(globs: string[]): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  const patterns = globs.map((pattern) => pattern.replace(/^\.\//, '').replace(/\/$/, '')).filter(Boolean);
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  // A pattern is also taken literally, since routes such as app/[id]/page.tsx look like globs.
  return (path) => matches(path) || patterns.some((pattern) => pattern === '.' || `${path}/`.startsWith(`${pattern}/`));
}

/** The agent's changes that nobody stated, each with why it matters. */
export async function unstatedPaths(
  changes: Pick<FileChange, 'path' | 'ignored'>[],
  { allow, hints, companions, state }: PathBounds,
): Promise<UnstatedPath[]> {
  const [isStated, isHinted, isGuarded, isGenerated] = await Promise.all([
    pathMatcher([...allow, ...companions]),
    pathMatcher(hints),
    pathMatcher(GUARDED),
    pathMatcher(GENERATED),
  ]);
  return changes.flatMap(({ path, ignored }): UnstatedPath[] => {
    if (isStated(path) || isGenerated(path)) return [];
    if (allow.length > 0 && !ignored) return [{ path, kind: 'outside' }];
    if (isGuarded(path) || (!ignored && isUnder(state, path))) return [{ path, kind: 'guarded' }];
    return hints.length > 0 && !ignored && !isHinted(path) && !isTest(path) ? [{ path, kind: 'unmentioned' }] : [];
  });
}

export const PATH_CHECKS: string[] = [CHECK.allowList, CHECK.guardedPaths, CHECK.mentionedPaths];

/** `accepted` is what the user allowed after the fact. */
export function pathChecks(unstated: UnstatedPath[], allow: string[], accepted: string[] = []): Check[] {
  const named = (wanted: UnstatedPath['kind']) =>
    someOf(unstated.filter(({ kind }) => kind === wanted).map(({ path }) => path));
  const [outside, guarded, unmentioned] = [named('outside'), named('guarded'), named('unmentioned')];
  const yours = accepted.length > 0 ? `you accepted ${someOf(accepted)}` : '';
  const inside = [allow.length > 0 && 'stayed inside the allowed paths', yours].filter(Boolean).join(', once ');
  return [
    outside
      ? failed(CHECK.allowList, `the writer changed files outside the allowed paths: ${outside}`)
      : inside && passed(CHECK.allowList, inside),
    guarded &&
      failed(
        CHECK.guardedPaths,
        `the writer changed guarded files (the cockpit, agent settings, CI or hooks) that you have not allowed: ${guarded}`,
      ),
    unmentioned && passed(CHECK.mentionedPaths, `also changed files that the task does not mention: ${unmentioned}`),
  ].flatMap((check) => check || []);
}
