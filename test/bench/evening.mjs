// Queueing a task list, and the MCP server at rest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliPath, paired, timeProcess } from './measure.mjs';

export async function* plan({ scratch, env }) {
  const queueing = (slices) => () => {
    const cwd = fs.mkdtempSync(path.join(scratch, 'plan-'));
    const tasks = Array.from(
      { length: slices },
      (_, at) => `### Task ${at + 1}: Part ${at}\n- [ ] Build it\n- [ ] Test it\n`,
    );
    fs.writeFileSync(path.join(cwd, 'tasks.md'), tasks.join('\n'));
    timeProcess('git', ['init', '-q'], { cwd, env });
    timeProcess(process.execPath, [cliPath, 'init', '--yes'], { cwd, env });
    return timeProcess(process.execPath, [cliPath, 'plan', '--from', 'tasks.md', '--yes'], { cwd, env });
  };
  yield { name: 'plan --from, 1,000 slices to 100', target: 10, ...(await paired(queueing(1000), queueing(100), 3)) };
}

const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };

export async function* mcp({ scratch, env }) {
  const started = async () => {
    const start = performance.now();
    const server = spawn(process.execPath, [cliPath, 'mcp'], { cwd: scratch, env });
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
    const [answer] = await once(server.stdout, 'data');
    if (!JSON.parse(answer).result) throw new Error(`initialize failed: ${answer}`);
    return { ms: performance.now() - start, server, end: () => once(server.stdin.end() && server, 'exit') };
  };
  const initialize = async () => {
    const { ms, end } = await started();
    await end();
    return ms;
  };
  const bare = () => timeProcess(process.execPath, ['-e', '0'], { env });
  yield { name: 'initialize, to node -e 0', target: 10, ...(await paired(initialize, bare)) };
  if (process.platform !== 'linux') return;
  const { server, end } = await started();
  const wakings = () =>
    Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]);
  await sleep(1000);
  const before = wakings();
  await sleep(4000);
  yield { name: 'times that it wakes in 4 idle seconds', target: 0, amount: wakings() - before };
  await end();
}
