import type { CriticalRule } from '../model/critical-rule';
import type { Dismissal } from '../model/finding';
import type { Role } from '../model/roles';
import type { Subject } from '../model/subject';

/** Everything that a brief says, as plain data. The lists hold Markdown paragraphs. */
export interface BriefRequest {
  role: Role;
  /** What must come back, in one sentence. */
  objective: string;
  /** The user's own question or task, which may run to many lines. */
  question?: string;
  project: string;
  subject?: Subject;
  /** Instruction files such as CLAUDE.md, which our launch flags keep the CLI from loading. */
  guides: string[];
  rules: CriticalRule[];
  dismissals: Dismissal[];
  where: string[];
  tried: string[];
  wouldChange: string[];
  /** File names in the exchange folder's `images`. */
  images: string[];
  /** A writer's bounds. An empty allow-list means the whole project. */
  bounds?: { allow: string[]; gates: string[]; commands: string[] };
}

/** The parts of a brief that belong to one attempt. */
export interface Address {
  exchange: string;
  writesReport: boolean;
}

export function bareBrief(project: string, role: Role, objective: string): BriefRequest {
  return {
    role,
    objective,
    project,
    guides: [],
    rules: [],
    dismissals: [],
    where: [],
    tried: [],
    wouldChange: [],
    images: [],
  };
}
