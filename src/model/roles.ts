import * as v from 'valibot';

export interface RoleSpec {
  title: string;
  /** A `review` ends in a decision, an `answer` is there to be read, and a `write` changes the project. */
  kind: 'review' | 'answer' | 'write';
  /** Its card in templates/roles and its contract in templates/formats. */
  card: string;
  format: 'review' | 'answer' | 'diagnosis' | 'writer' | 'audit' | 'judge' | 'proof' | 'document';
  /** The `[defaults]` keys that route it, tier by tier. Keys within one tier must agree. */
  keys: string[][];
  /** The only Superpowers skills that the agent may load. */
  skills?: string[];
  web?: boolean;
}

const REVIEW_KEYS = ['code-review', 'code-review-adversarial', 'code-review-adverserial', 'code-review-task', 'review'];
const VERIFY_SKILL = 'verification-before-completion';

const implement = { kind: 'write', card: 'implement', format: 'writer' } as const;
const spec = { kind: 'write', card: 'spec', format: 'writer' } as const;
const plan = { kind: 'write', card: 'plan', format: 'writer' } as const;

const TABLE = {
  'code-review': { title: 'Review', kind: 'review', card: 'code-review', format: 'review', keys: [REVIEW_KEYS] },
  'code-review-visual': {
    title: 'Visual review',
    kind: 'review',
    card: 'visual',
    format: 'review',
    keys: [['code-review-visual'], REVIEW_KEYS],
    skills: [VERIFY_SKILL],
  },
  audit: { title: 'Audit', kind: 'review', card: 'audit', format: 'audit', keys: [['audit'], REVIEW_KEYS] },
  coherence: { title: 'Coherence', kind: 'review', card: 'coherence', format: 'review', keys: [['coherence']] },
  question: { title: 'Question', kind: 'answer', card: 'question', format: 'answer', keys: [REVIEW_KEYS] },
  research: {
    title: 'Research',
    kind: 'answer',
    card: 'research',
    format: 'answer',
    keys: [['research', 'researcher']],
    web: true,
  },
  unstuck: {
    title: 'Unstuck',
    kind: 'answer',
    card: 'unstuck',
    format: 'diagnosis',
    keys: [['unstuck']],
    skills: ['systematic-debugging'],
  },
  judge: { title: 'Judge', kind: 'answer', card: 'judge', format: 'judge', keys: [] },
  reply: { title: 'Reply', kind: 'answer', card: 'reply', format: 'answer', keys: [] },
  'draft-close': {
    title: 'Close draft',
    kind: 'answer',
    card: 'draft-close',
    format: 'document',
    keys: [['writer', 'docs'], ['implement']],
  },
  'plan-slices': {
    title: 'Plan slices',
    kind: 'answer',
    card: 'plan-slices',
    format: 'document',
    keys: [['plan'], ['implement']],
  },
  describe: {
    title: 'Describe the project',
    kind: 'answer',
    card: 'describe',
    format: 'document',
    keys: [['plan'], ['implement']],
  },
  implement: {
    ...implement,
    title: 'Implement',
    keys: [['implement']],
    skills: ['test-driven-development', VERIFY_SKILL],
  },
  'implement-ui': {
    ...implement,
    title: 'Implement UI',
    keys: [['implement-ui', 'ui', 'ux', 'ui-ux'], ['implement']],
    skills: ['test-driven-development', VERIFY_SKILL],
  },
  proof: { title: 'Proof', kind: 'write', card: 'proof', format: 'proof', keys: [['prove'], ['implement']] },
  spec: { ...spec, title: 'Spec', keys: [['spec']], skills: ['brainstorming'] },
  'spec-ui': { ...spec, title: 'UI spec', keys: [['spec-ui'], ['spec']], skills: ['brainstorming'] },
  plan: { ...plan, title: 'Plan', keys: [['plan']], skills: ['writing-plans'] },
  'plan-ui': { ...plan, title: 'UI plan', keys: [['plan-ui'], ['plan']], skills: ['writing-plans'] },
  writer: {
    title: 'Writer',
    kind: 'write',
    card: 'writer',
    format: 'writer',
    keys: [['writer', 'docs']],
    skills: ['writing-skills'],
  },
} satisfies Record<string, RoleSpec>;

/** What an agent can be asked to be. */
export type Role = keyof typeof TABLE;
export const ROLES: Record<Role, RoleSpec> = TABLE;

/** Runs in which no agent of their own takes part. */
const OWN_JOBS = {
  verify: 'Verify',
  prove: 'Experiments',
  proofs: 'Proofs',
  apply: 'Apply',
  undo: 'Undo',
  loop: 'Full loop',
  queue: 'Queue',
  unknown: 'Run',
};
export type RunRole = Role | keyof typeof OWN_JOBS;

export const OWN_ROLES = Object.keys(OWN_JOBS) as (keyof typeof OWN_JOBS)[];
export const ROLE = v.custom<Role>((name) => typeof name === 'string' && isRole(name), 'Unknown role');

type WritingRole = { [Each in Role]: (typeof TABLE)[Each]['kind'] extends 'write' ? Each : never }[Role];

const rolesThat = (write: boolean) =>
  Object.keys(ROLES).filter((role) => isRole(role) && (kindOf(role) === 'write') === write);
export const WRITING_ROLE = v.picklist(rolesThat(true) as WritingRole[]);
export const READING_ROLE = v.picklist(rolesThat(false) as Exclude<Role, WritingRole>[]);

export function isRole(name: string): name is Role {
  return Object.hasOwn(ROLES, name);
}

export function kindOf(role: RunRole): RoleSpec['kind'] | undefined {
  return isRole(role) ? ROLES[role].kind : undefined;
}

export function titleOf(role: RunRole): string {
  return isRole(role) ? ROLES[role].title : (OWN_JOBS[role] ?? role);
}

/** We make its changes ourselves, in the process that asked for it. */
export function isOwnWrite(role: RunRole | undefined): boolean {
  return role === 'undo' || role === 'apply';
}

/** What a writer was asked, without the title of its role in front. */
export function taskOf({ role, asked }: { role: RunRole; asked: string }): string {
  return asked.replace(`${titleOf(role)}: `, '');
}
