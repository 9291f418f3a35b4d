import { readRun } from '../../../src/history/read-run';
import { openContext } from '../../../src/jobs/setup/context';
import { openProject } from '../../../src/runs/project';
import { repository } from '../../support/sandbox';
import { until } from '../../support/until.mjs';

export const shop = (files = {}) =>
  repository({ 'src/a.js': 'let a = 1;\n', 'src/b.js': 'let b = 1;\n', 'notes.txt': 'one\n', ...files });

export const manifest = (scripts) => JSON.stringify({ scripts });
export const write = (file, content = 'let a = 2;\n') => ({ write: file, content });
export const blocked = { report: 'VERDICT: BLOCKED, there is no database\n\nUNVERIFIED\nall\n' };

/** The steps of a reviewer that reads the diff and reports. */
export const reviews = (verdict = 'GO', findings = [], rest = '') => [
  { read: '$EXCHANGE/changes.diff' },
  {
    report: `VERDICT: ${verdict}\n\nFINDINGS\n${findings.map((each, at) => `${at + 1}. ${each}`).join('\n') || 'none'}\n\n${rest.includes('CHECKLIST') ? '' : '$ALL_PASS\n\n'}${rest}\n\nUNVERIFIED\nnone\n`,
  },
];

/** Code that makes an audit due. */
export const AUTH = 'const password = input;\n';
export const ROUTES = '[defaults]\nimplement = "claude"\ncode-review = "codex"\n';

/** Runs a command with --json, and gives its result with the exit code. */
export async function json(user, project, ...args) {
  const result = await user.cockpit(project, ...args, '--json');
  if (!result.stdout) throw new Error(result.stderr);
  return { ...result.json, code: result.code };
}

export const implement = (user, project, ...args) =>
  json(user, project, 'implement', 'Raise a', '--backend', 'claude', '--yes', ...args);

export const check = (run, name) => run.checks.find((each) => each.name === name);

/** A context whose questions are answered from a list, and kept in `asked`. */
export async function answering(user, project, ...answers) {
  const asked = [];
  const next = async (question) => {
    asked.push(question);
    if (answers.length === 0) throw new Error(`Unexpected question: ${question.title}`);
    return answers.shift();
  };
  const ask = { interactive: true, choose: next, confirm: next, confirmOrChange: next, list: next, text: next };
  return { ...(await openContext({ cwd: project.root, env: user.env, ask })), asked };
}

/** A run with all its facts, of which the JSON holds only the public ones. */
export const inFull = async (user, project, { id }) => readRun(await openProject(project.root, user.env), id);

export const appears = (project, file) => until(() => project.has(file), file);

/** Kills the runner of a run that the test started, as a crash would. */
export async function crash(user, project, id) {
  const { store } = await answering(user, project);
  process.kill(store.read(id).runner.pid, 'SIGKILL');
  return json(user, project, 'runs', 'follow', id);
}

export const close = (user, project, ...args) => json(user, project, 'close', '--yes', ...args);
