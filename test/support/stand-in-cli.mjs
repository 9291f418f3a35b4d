// Stands in for `claude` or `codex`, for faults that the real ones produce slowly or not at all. See stand-in.ts.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withAnswers } from './answers.mjs';

const [id, folder, ...args] = process.argv.slice(2);
if (args.includes('--version')) {
  console.log(process.env[`STAND_IN_VERSION_${id}`] ?? '9.9.9');
  process.exit(0);
}

const brief = fs.readFileSync(0, 'utf8');
const exchange = /((?:\b[A-Z]:\\[^\n`:]*|\/[^\s`]*)harness-subagent[\\/][^\s`\\/]+)[\\/]report\.md/.exec(brief)?.[1];
const launchLog = path.join(folder, `${id}.launches`);
fs.appendFileSync(
  launchLog,
  `${JSON.stringify({ args, brief, exchange, env: process.env, cwd: process.cwd(), pid: process.pid })}\n`,
);
const scripts = JSON.parse(fs.readFileSync(path.join(folder, `${id}.json`), 'utf8'));
const launches = fs.readFileSync(launchLog, 'utf8').trim().split('\n');
const nth = (list, seen) => list[Math.min(seen.length, list.length) - 1];
const script = nth(scripts, launches);
// A brief that only asks for more in the same session does not repeat the words.
const here = (script[0]?.byBrief ? launches : [])
  .map((line) => JSON.parse(line))
  .filter(({ cwd }) => cwd === process.cwd());
const named = ({ brief: text }) => Object.entries(script[0]?.byBrief ?? {}).find(([each]) => text.includes(each));
const [words, own] = here.map(named).findLast(Boolean) ?? [];
const steps = own
  ? nth(
      own,
      launches.filter((line) => line.includes(words)),
    )
  : script;

const after = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
const session =
  steps[0]?.session ?? after('resume') ?? after('--resume') ?? after('--session-id') ?? crypto.randomUUID();
const write = (stream, text) => new Promise((resolve) => stream.write(text, resolve));
const emit = (event) => write(process.stdout, `${JSON.stringify(event)}\n`);
const fill = (text) => withAnswers(text, brief).replaceAll('$EXCHANGE', exchange);
const usage = { input_tokens: 100, output_tokens: 20 };
let calls = 0;
let lastText = '';

const claude = {
  start: () => emit({ type: 'system', subtype: 'init', session_id: session }),
  say: (text) => emit({ type: 'assistant', message: { content: [{ type: 'text', text }] } }),
  async tool(kind, target, ok, output) {
    const [name, input] =
      kind === 'sh' ? ['Bash', { command: target }] : [kind === 'read' ? 'Read' : 'Write', { file_path: target }];
    await emit({ type: 'assistant', message: { content: [{ type: 'tool_use', id: `t${++calls}`, name, input }] } });
    await emit({
      type: 'user',
      message: {
        content: [
          {
            type: 'tool_result',
            tool_use_id: `t${calls}`,
            is_error: !ok,
            content: output && asClaudeShows(kind, output),
          },
        ],
      },
    });
  },
  end: () =>
    emit({ type: 'result', subtype: 'success', is_error: false, result: lastText, session_id: session, usage }),
};

/** A long command gives a short preview, and a read numbers its lines and stops at 2,000. */
function asClaudeShows(kind, output) {
  if (kind === 'sh') return output.length > 30_000 ? output.slice(0, 2000) : output;
  return output
    .split('\n', 2000)
    .map((line, at) => `${at + 1}\t${line}`)
    .join('\n');
}

const codex = {
  start: () => emit({ type: 'thread.started', thread_id: session }),
  say: (text) => emit({ type: 'item.completed', item: { id: 'said', type: 'agent_message', text } }),
  tool(kind, target, ok, output) {
    const item =
      kind === 'write'
        ? { type: 'file_change', changes: [{ path: target }] }
        : {
            type: 'command_execution',
            command: kind === 'sh' ? target : `cat '${target}'`,
            exit_code: ok ? 0 : 1,
            aggregated_output: output,
          };
    return emit({ type: 'item.completed', item: { id: `t${++calls}`, status: ok ? 'completed' : 'failed', ...item } });
  },
  end: () => emit({ type: 'turn.completed', usage }),
};

const cli = { claude, codex }[id];
async function read(file) {
  const found = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  await cli.tool('read', file, found, found ? fs.readFileSync(file, 'utf8') : '');
}

async function shell(command) {
  // Into a file, since a pipe would be held open by whatever the command leaves running.
  const log = path.join(folder, `output-${process.pid}`);
  const output = fs.openSync(log, 'w');
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', output, 'ignore'] });
  await cli.tool('sh', command, status === 0, fs.readFileSync(log, 'utf8'));
}

if (!steps[0]?.silent) await cli.start();
for (const step of steps) {
  if (step.read) await read(fill(step.read));
  if (step.readParts) for (const [part] of brief.matchAll(/(?<=`)\/[^`]*\/part-\d+\.diff(?=`)/g)) await read(part);
  if (step.sh) await shell(fill(step.sh));
  if (step.write || step.report !== undefined) {
    const file = path.resolve(fill(step.write ?? '$EXCHANGE/report.md'));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, step.report === undefined ? step.content : fill(step.report));
    await cli.tool('write', file, true);
  }
  if (step.text !== undefined) {
    lastText = fill(step.text).replace('$BRIEF', () => brief);
    await cli.say(lastText);
  }
  for (let time = 0; time < (step.times ?? 1); time++) {
    if (step.stdout) await write(process.stdout, step.stdout);
    if (step.stderr) await write(process.stderr, step.stderr);
  }
  while (step.waitFor && !fs.existsSync(step.waitFor)) await sleep(20);
  // Bounded, so that a failed test leaves nothing running for long.
  if (step.hang) await sleep(120_000);
  if (step.exit !== undefined) process.exit(step.exit);
}
await cli.end();
