import { expect, test } from 'vitest';
import { Activity } from '../../src/verdict/coverage/activity';

function after(call, ok = true) {
  const activity = new Activity('/p', '/x');
  activity.see({ type: 'tool', id: '1', action: 'run', detail: '', paths: [], ...call });
  activity.see({ type: 'tool-end', id: '1', ok });
  return activity;
}

test.each([
  "cat > /x/report.md <<'EOF'\nVERDICT: GO\ngit diff\ncat src/a.ts\nEOF",
  "cat <<'EOF' | tee /x/report.md\ncat src/a.ts\nEOF",
  "mkdir -p /x && printf 'VERDICT: GO\ncat src/a.ts' > /x/report.md && cat /x/report.md",
])('writing the report with %j is not looking at anything', (detail) => {
  expect(after({ detail }).didAnything).toBe(false);
});

test('any other call is, once it has succeeded', () => {
  const read = { action: 'read', paths: ['/p/src/a.ts'] };
  const beside = { detail: "cat src/a.ts && cat > /x/report.md <<'EOF'\nVERDICT: GO\nEOF" };
  expect([after(read), after(beside), after(read, false)].map(({ didAnything }) => didAnything)).toEqual([
    true,
    true,
    false,
  ]);
});
