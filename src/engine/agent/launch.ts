import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { backendById } from '../../backends';
import type { Launch } from '../../backends/backend';
import { instructionFiles, instructionsForWriting } from '../../backends/instructions';
import { asLaterTurn, asResumed, composeBrief, composeStanding, readdress } from '../../brief/compose';
import type { Address, BriefRequest } from '../../brief/request';
import { ROLES } from '../../model/roles';
import { placeOf } from '../../runs/place';
import type { Project } from '../../runs/project';
import type { Task } from '../plan/task';
import { canSandbox } from './can-sandbox';

/** How a task's CLI is started for one attempt. The dry run shows exactly this. */
export function launchFor(project: Project, id: string, task: Task, exchange: string, denied?: string[]): Launch {
  const { agent, brief } = task;
  const role = ROLES[brief.role];
  return backendById(agent.backend).launch({
    ...placeOf(project, agent.from),
    exchange,
    scratch: project.store.path(id, 'scratch'),
    writes: role.kind === 'write',
    permissions: agent.permissions,
    web: role.web ?? false,
    network: task.network ?? false,
    commands: brief.bounds ? [...brief.bounds.gates, ...brief.bounds.commands] : [],
    approvedBeyondGates: Boolean(brief.bounds?.commands.length),
    canSandbox: () => canSandbox(project.env),
    images: brief.images.map((name) => join(exchange, 'images', name)),
    model: agent.model,
    effort: agent.effort,
    standing: (writesReport) => composeStanding(brief, { exchange, writesReport }),
    newSessionId: randomUUID(),
    resume: task.resume?.sessionId,
    denied,
  });
}

export function briefFor(
  { brief, edited, resume, turn }: Task,
  { advice, ...address }: Address & Pick<Launch, 'advice'>,
): string {
  const told = { ...brief, guides: guidesFor(brief), where: advice ? [...brief.where, advice] : brief.where };
  const whole = edited ? readdress(edited.text, edited.address, address) : composeBrief(told, address);
  const text = turn ? asLaterTurn(whole, turn.news, resume ? undefined : turn.report) : whole;
  return resume?.cutShort ? asResumed(text) : text;
}

/** Adds the instructions that go with the files under review, or with those that may be changed. */
function guidesFor({ role, project, guides, subject, bounds }: BriefRequest): string[] {
  if (ROLES[role].keys.length === 0) return guides;
  const reviewed = subject?.files.map(({ path }) => path) ?? [];
  return [
    ...new Set([
      ...guides,
      ...instructionFiles(project, reviewed),
      ...(bounds ? instructionsForWriting(project, [...bounds.allow, ...(bounds.hints ?? [])]) : []),
    ]),
  ];
}
