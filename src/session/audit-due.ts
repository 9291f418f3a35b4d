import { join } from 'node:path';
import { whyAuditIsDue } from '../cockpit/audit-due';
import { MEGABYTE, readBytes } from '../files/read';
import type { Subject } from '../model/subject';

export function auditReasons(subject: Subject, frozen: string): string[] {
  return whyAuditIsDue(subject, diffIn(frozen));
}

export function diffIn(frozen: string): Buffer {
  return readBytes(join(frozen, 'changes.diff'), 512 * MEGABYTE) ?? Buffer.alloc(0);
}
