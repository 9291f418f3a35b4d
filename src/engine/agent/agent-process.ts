import { backendById } from '../../backends';
import type { Launch } from '../../backends/backend';
import { childEnvironment } from '../../backends/environment';
import { type LocatedProgram, locateProgram } from '../../backends/program';
import type { AgentEvent, AgentResult } from '../../model/agent';
import { CappedLog, LineSplitter } from '../../runs/output';
import { type Ending, supervise } from '../../runs/supervise';
import type { Task } from '../plan/task';
import type { Execution } from './execution';

export interface FinishedAgent {
  ending: Ending;
  result: AgentResult;
  program: LocatedProgram;
}

/** Runs an agent's CLI until it has exited, passing on its events and keeping its raw output. */
export async function runAgentProcess(
  execution: Execution,
  id: string,
  { agent }: Task,
  { launch, brief, onEvent }: { launch: Launch; brief: string; onEvent(event: AgentEvent): void },
): Promise<FinishedAgent> {
  const backend = backendById(agent.backend);
  const reader = backend.reader();
  const program = locateProgram(backend, {
    env: childEnvironment(execution.env, id),
    platform: process.platform,
    configured: agent.program,
  });
  if (!program.found) {
    return {
      program,
      ending: { launchError: `${agent.program} is no longer there` },
      result: { finalText: '', stream: 'cut' },
    };
  }

  const stuck = new AbortController();
  const channel = (stream: 'stdout' | 'stderr') => ({
    log: new CappedLog(execution.store.path(id, `${stream}.log`)),
    lines: new LineSplitter((line) => {
      for (const event of reader.read(line, stream)) onEvent(event);
      if (reader.stuck?.()) stuck.abort();
    }),
  });
  const channels = { stdout: channel('stdout'), stderr: channel('stderr') };
  const ending = await supervise({
    tag: id,
    command: program.command,
    args: [...program.prefixArgs, ...launch.args],
    cwd: execution.root,
    env: { ...program.env, PWD: execution.root, ...launch.env },
    input: launch.stdin(brief),
    timeoutSeconds: agent.timeoutSeconds,
    signal: AbortSignal.any([execution.signal, stuck.signal]),
    marksFile: execution.store.path(id, 'processes.json'),
    isOver: reader.isOver,
    onOutput(chunk, stream) {
      execution.log.active();
      channels[stream].log.write(chunk);
      channels[stream].lines.write(chunk);
    },
  });
  for (const { log, lines } of Object.values(channels)) {
    lines.flush();
    log.close();
  }
  const result = reader.finish(ending, new Date());
  if (!result.usage && result.sessionId)
    result.usage = backend.savedUsage?.({ env: program.env, platform: process.platform }, result.sessionId);
  const gaveUp = ending.stopped === 'aborted' && !execution.signal.aborted;
  return gaveUp
    ? { program, ending: {}, result: { ...result, failure: reader.stuck?.() } }
    : { program, ending, result };
}
