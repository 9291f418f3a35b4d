import type { Env } from '../model/agent';

export interface PathAccess {
  /** Absolute, with no link in it. It stands for all that is below it too. */
  path: string;
  access: 'none' | 'read' | 'write';
}

/** All that a confined command may touch. */
export interface Room {
  checkout: string;
  /** A private folder with a short path. It is among those that can be written. */
  temp: string;
  /** The shallowest first. Where two meet, the deeper one holds. Anything else can be read and not written. */
  paths: PathAccess[];
  /** The host's network, and not a loopback of its own. */
  network?: boolean;
  /** It may also reach the sockets of the host's database servers. */
  databases?: boolean;
}

export interface Command {
  command: string;
  args: string[];
  /** `command` is a shell line. */
  shell?: boolean;
  cwd: string;
  env: Env;
}

/** Of two rules for one path, the later holds. */
export function shallowestFirst<Rule extends { path: string }>(rules: Rule[]): Rule[] {
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
}
