import { CockpitError } from '../model/errors';
import { oneLine } from '../model/text';
import type { Backend } from './backend';
import { claude } from './claude';
import { codex } from './codex';

export const BACKENDS: Backend[] = [claude, codex];

export function backendById(id: string): Backend {
  const backend = BACKENDS.find((each) => each.id === id);
  if (backend) return backend;
  const known = BACKENDS.map((each) => each.id).join(', ');
  throw new CockpitError('usage', `There is no backend "${oneLine(id, 60)}". Use one of: ${known}.`);
}
