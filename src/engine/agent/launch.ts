import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { backendById } from '../../backends';
import type { Launch } from '../../backends/backend';
import { asResumed, composeBrief, readdress } from '../../brief/compose';
import type { Address } from '../../brief/request';
import { ROLES } from '../../model/roles';
import type { Project } from '../../runs/project';
import type { Task } from '../plan/task';

/** How a task's CLI is started for one attempt. The dry run shows exactly this. */
export function launchFor({ root, store, env }: Project, id: string, task: Task, exchange: string): Launch {
  const { agent, brief } = task;
  const role = ROLES[brief.role];
  return backendById(agent.backend).launch({
    project: root,
    exchange,
    scratch: store.path(id, 'scratch'),
    writes: role.kind === 'write',
    permissions: agent.permissions,
    web: role.web ?? false,
    network: task.network ?? false,
    commands: brief.bounds ? [...brief.bounds.gates, ...brief.bounds.commands] : [],
    images: brief.images.map((name) => join(exchange, 'images', name)),
    model: agent.model,
    effort: agent.effort,
    newSessionId: randomUUID(),
    resume: task.resume?.sessionId,
    env,
    platform: process.platform,
  });
}

export function briefFor({ brief, edited, resume }: Task, address: Address): string {
  const text = edited ? readdress(edited.text, edited.address, address) : composeBrief(brief, address);
  return resume?.cutShort ? asResumed(text) : text;
}
