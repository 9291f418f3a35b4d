import fs from 'node:fs';
import path from 'node:path';
import { listProcesses } from '../../../src/runs/process-table';
import { RunStore } from '../../../src/runs/store';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { until } from '../../support/until.mjs';

export const BEFORE = 'export function total(a, b) {\n  return a + b;\n}\n';
export const AFTER = 'export function total(a, b) {\n  return a - b;\n}\n';

export const finding = (location = 'src/a.ts:2', quote = 'return a - b;', title = 'Subtracts', severity = 'high') =>
  `[${severity}] ${title}\n   Location: ${location}\n   Quote: \`${quote}\`\n   Failure case: total(1, 2) is -1.`;

export function report(decision, ...findings) {
  const list = findings.map((each, at) => `${at + 1}. ${each}`).join('\n') || 'none';
  return `VERDICT: ${decision}\n\nFINDINGS\n${list}\n\nUNVERIFIED\nnone\n`;
}

export const READ = { read: '$EXCHANGE/changes.diff' };
export const APPROVES = [READ, { report: report('GO') }];
export const OBJECTS = [READ, { report: report('NO-GO', finding()) }];

export function changedProject() {
  const project = repository({ 'src/a.ts': BEFORE, 'src/b.ts': 'export const other = 1;\n' });
  project.write({ 'src/a.ts': AFTER });
  return project;
}

/** A project with one uncommitted change, and a user whose reviews go to a scripted codex. */
export function scene(codex = APPROVES, { claude = APPROVES, project = changedProject(), env = {}, config = '' } = {}) {
  const user = standIn({ codex, claude }, env);
  user.config(`[defaults]\ncode-review = "codex"\n${config}`);
  const cockpit = (...args) => user.cockpit(project, ...args);
  const json = async (...args) => {
    const result = await cockpit(...args, '--json');
    return { ...result.json, exit: result.code };
  };
  const store = new RunStore(project.root, user.env);
  return {
    user,
    project,
    cockpit,
    json,
    store,
    review: (...args) => json('review', ...args),
    show: (id = 'last') => json('runs', 'show', id),
    /** Starts a review, and waits until its agent has made its first tool call. */
    async started(...args) {
      const { id } = await json('review', '--detach', ...args);
      const log = store.path(id, 'events.jsonl');
      await until(() => fs.existsSync(log) && fs.readFileSync(log, 'utf8').includes('tool-end'), 'a tool call');
      return id;
    },
  };
}

export const lives = (pid) => listProcesses(pid).length > 0;

export const filesUnder = (folder) =>
  fs.existsSync(folder)
    ? fs
        .readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.join(entry.parentPath, entry.name))
    : [];
