import type { RunRecord } from '../model/run';
import { type Fields, isFields } from '../model/unknown';

/** Whether a parsed run.json has all that readers rely on. */
export function isRunRecord(value: unknown): value is RunRecord {
  return (
    hasText(value, 'id', 'role', 'asked', 'startedAt', 'job', 'outcome') &&
    value.version === 1 &&
    hasText(value.runner, 'started', 'scope') &&
    (value.backend === null || typeof value.backend === 'string') &&
    (value.verdict === null || hasText(value.verdict, 'line')) &&
    isList(
      value.findings,
      (each) => hasText(each, 'id', 'title', 'body', 'severity') && Array.isArray(each.raisedBy),
    ) &&
    isList(value.checks, (each) => hasText(each, 'name', 'result', 'detail')) &&
    isList(value.changedFiles, (each) => typeof each === 'string') &&
    (value.subject === undefined || isSubject(value.subject))
  );
}

function isSubject(value: unknown): boolean {
  return (
    hasText(value, 'label') &&
    hasText(value.target, 'kind') &&
    [value.files, value.leftOut].every((files) => isList(files, (file) => hasText(file, 'path')))
  );
}

export function hasText(value: unknown, ...keys: string[]): value is Fields {
  return isFields(value) && keys.every((key) => typeof value[key] === 'string');
}

function isList(value: unknown, fits: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(fits);
}
