import { describe, expect, test } from 'vitest';
import { Activity } from '../../../src/verdict/checks/activity';
import { readTheChange } from '../../../src/verdict/checks/review';

function resultOf(call, findings = [], ok = true) {
  const files = ['src/a.ts', 'a b.ts', 'docs/report.md'].map((path) => ({ path }));
  const activity = new Activity('/p', '/x', { files });
  activity.see({ type: 'tool', id: '1', action: 'run', detail: '', paths: [], ...call });
  activity.see({ type: 'tool-end', id: '1', ok });
  return readTheChange(activity, findings).result;
}

describe('read-the-change', () => {
  test.each([
    'cat /x/changes.diff',
    "sed -n '1,200p' /x/files/src/a.ts",
    'nl -ba "a b.ts" | head -50',
    'cd /x && cat changes.diff 2>&1',
    'cd src; /bin/cat a.ts 2>/dev/null',
    'rg -n "a|b" src/a.ts',
    'cat docs/report.md',
    'git diff',
    'git -C /p --no-pager show HEAD',
    'git log -p -1',
    'git diff --stat && git diff',
    'bash -lc "cat src/a.ts"',
    'powershell.exe -Command "Get-Content src/a.ts"',
    "cat src/a.ts && cat > /x/report.md <<'EOF'\nVERDICT: GO\nEOF",
  ])('passes on %j', (detail) => expect(resultOf({ detail })).toBe('passed'));

  test.each([
    'ls -l src/a.ts',
    'wc -l /x/changes.diff',
    'cat /x/changes.diff | wc -l',
    'sha256sum /x/changes.diff',
    'git status src/a.ts',
    'git log -- src/a.ts',
    'git log --grep diff',
    'git diff --stat',
    'git show -s HEAD',
    'git diff > /dev/null',
    'grep -l total src/a.ts',
    'grep -rn src/a.ts docs',
    'cat src/b.ts',
    'cat /x/brief.md',
    'cat /elsewhere/changes.diff',
    'cat src/a.ts || true',
    'true || cat src/a.ts',
    'echo "then; cat src/a.ts"',
    'pwd # cat src/a.ts',
    'cat <<EOF\ncat src/a.ts\nEOF',
  ])('is not run on %j', (detail) => expect(resultOf({ detail })).toBe('not-run'));

  test.each([
    "cat > /x/report.md <<'EOF'\nVERDICT: GO\ngit diff\ncat src/a.ts\nEOF",
    "cat <<'EOF' | tee /x/report.md\ncat src/a.ts\nEOF",
    "mkdir -p /x && printf 'VERDICT: GO\ncat src/a.ts' > /x/report.md && cat /x/report.md",
  ])('fails on %j', (detail) => expect(resultOf({ detail })).toBe('failed'));

  test('counts a read tool that succeeded, and no search for a name', () => {
    const read = { action: 'read', paths: ['/p/src/a.ts'] };
    expect([resultOf(read), resultOf(read, [], false)]).toEqual(['passed', 'failed']);
    expect(resultOf({ action: 'search', detail: 'src/a.ts' })).toBe('not-run');
  });

  test('counts a quote only when it matches reviewed code', () => {
    const quoting = (location, inDiff) => resultOf({}, [{ location, inDiff }], false);
    expect([quoting('matches', true), quoting('matches', false), quoting('exists', true)]).toEqual([
      'passed',
      'failed',
      'failed',
    ]);
  });
});
