import { describe, expect, test, vi } from 'vitest';
import { QueueNews } from '../src/editor/queue/news';
import { limitsKept } from '../src/jobs/queue/stored';
import { inFull } from './jobs/writing/support';
import { asks, night, sliceOf } from './queue/run-support';
import { windows } from './support/platform';

const editor = vi.hoisted(() => ({ window: { showWarningMessage: vi.fn(), showInformationMessage: vi.fn() } }));
vi.mock('vscode', () => editor);

describe.skipIf(windows)('a queue that has ended with a question', { timeout: 120_000 }, () => {
  test('announces it once, and keeps its limits for the next run', async () => {
    const { run, cockpit, user, project, store } = await night({ a: [], b: [] }, { writers: { a: [asks] } });
    const first = await run('--max', '1', '--jobs', '2', '--max-tokens', '90000', '--until', '8h', '--wait-for-limits');
    const shown = [];
    const news = new QueueNews({
      runs: { of: () => shown },
      guard: (act) => act(),
      extension: { workspaceState: { get() {}, update() {} } },
    });
    const told = (queue) => {
      shown[0] = queue;
      editor.window.showWarningMessage.mockClear();
      news.tell(project);
      return editor.window.showWarningMessage.mock.calls.map(([text]) => text);
    };
    // A queue is running again a moment before it has taken the answer.
    const restarted = (queue) => ({ ...queue, outcome: 'running', endedAt: undefined });
    const ended = await inFull(user, project, first);
    expect([told(ended), told(restarted(ended))]).toEqual([[expect.stringContaining('has ended')], []]);

    await cockpit('runs', 'continue', sliceOf(first, 'a').runId, '--message', 'Euros');
    expect(told(restarted(await inFull(user, project, first)))).toEqual([expect.stringContaining('a asks')]);
    expect(limitsKept({ root: project.root, store }, first.id)).toEqual({
      max: 1,
      jobs: 2,
      maxTokens: 90000,
      until: expect.any(Date),
      waitForLimits: true,
    });
  });
});
