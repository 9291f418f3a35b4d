import { CockpitError } from '../model/errors';
import { oneLine } from '../model/text';
import { agy } from './agy';
import type { Backend } from './backend';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { cursor } from './cursor';
import { droid } from './droid';
import { gemini } from './gemini';
import { grok } from './grok';
import { opencode } from './opencode';

export const BACKENDS: Backend[] = [claude, codex, grok, agy, cursor, gemini, opencode, droid, copilot];

export function backendById(id: string): Backend {
  const backend = BACKENDS.find((each) => each.id === id);
  if (backend) return backend;
  const known = BACKENDS.map((each) => each.id).join(', ');
  throw new CockpitError('usage', `There is no backend "${oneLine(id, 60)}". Use one of: ${known}.`);
}
