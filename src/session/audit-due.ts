import { join } from 'node:path';
import { whyAuditIsDue } from '../cockpit/audit-due';
import { MEGABYTE, readText } from '../files/read';
import type { Subject } from '../model/subject';

export function auditReasons(subject: Subject, frozen: string): string[] {
  return whyAuditIsDue(subject, diffIn(frozen));
}

export function diffIn(frozen: string): string {
  return readText(join(frozen, 'changes.diff'), 512 * MEGABYTE)?.text ?? '';
}
