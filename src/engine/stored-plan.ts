import { readJson } from '../files/json';
import { CockpitError } from '../model/errors';
import { hasText } from '../runs/record-shape';
import type { RunStore } from '../runs/store';
import type { StoredPlan } from './plan';

export function readPlan(store: RunStore, job: string): StoredPlan {
  const stored = readJson(store.path(job, 'plan.json'));
  if (isStoredPlan(stored)) return stored;
  throw new CockpitError('unreadable', `The plan of run ${job} is missing or damaged. Start the job afresh.`);
}

function isStoredPlan(value: unknown): value is StoredPlan {
  return hasText(value) && value.version === 1 && hasText(value.tree, 'root') && hasText(value.plan, 'kind');
}
