import { pathToFileURL } from 'node:url';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { repairEdit } from '../../src/cockpit/edit/repair';
import { inspectCockpit } from '../../src/cockpit/inspect';
import { readCockpit } from '../../src/cockpit/read/cockpit';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { folder, scratch } from '../support/sandbox';

export const STATE = 'cockpit/state.json';
export const NEXT = 'docs/plan/sessions/PHASE-2.md';
export const SHIPPED = 'docs/plan/sessions/PHASE-1.md';
export const LAST_LOG = 'session-logs/26-01-01-002-phase-1.md';

/** A repository with a healthy cockpit: two phases shipped, and phase-2 next. */
export function healthy(name = 'cockpit') {
  const root = scratch('project');
  makeCockpit(root, 2, name);
  return withCockpit(folder({}, root), name);
}

export function withCockpit(project, name = 'cockpit') {
  const location = { root: project.root, folder: name };
  const state = () => JSON.parse(project.read(`${name}/state.json`));
  const findings = async () => (await inspectCockpit(location)).check.findings;
  return {
    ...project,
    location,
    state,
    findings,
    model: () => readCockpit(location),
    setState: (changes) =>
      project.write({ [`${name}/state.json`]: `${JSON.stringify({ ...state(), ...changes }, null, 2)}\n` }),
    replace(file, from, to) {
      const text = project.read(file);
      if (text.replace(from, to) === text) throw new Error(`${file} does not hold ${from}`);
      project.write({ [file]: text.replace(from, to) });
    },
    /** "fail RULE" or "warn RULE" for each finding, leaving out that the test's own edits are uncommitted. */
    verdicts: async () =>
      (await findings())
        .filter(({ rule }) => rule !== 'WORKTREE-001')
        .map(({ severity, rule }) => `${severity} ${rule}`),
    async repair(rule) {
      const { cockpit, check } = await inspectCockpit(location);
      applyEdit(await repairEdit(cockpit, check.findings.find((finding) => finding.rule === rule).repair));
    },
  };
}

export const prompt = (fields, body = '# A slice\n') => `---\n${fields}\n---\n\n${body}`;

export const SAVED_AS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a byte order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

export const promptAt = (name) => `docs/plan/sessions/${name}.md`;

/** One slice, as a planner writes it. */
export const plannedSlice = (title, ...settings) =>
  `# ${title}\n\n${settings.map((each) => `- ${each}\n`).join('')}\n## Goal\n\nIt works.\n\n## Must have\n\n- Change \`src/total.js\`.\n\n## Do not\n\n- Touch the prices.\n\n## Verify\n\n- \`node --test\`\n`;

export function cloneOf(project, ...options) {
  const root = scratch('clone');
  project.git('clone', '-q', ...options, pathToFileURL(project.root).href, root);
  return withCockpit(folder({}, root));
}
