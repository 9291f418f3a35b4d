import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import { backendById } from '../backends';
import { shippedPath } from '../files/shipped';
import { tryGit } from '../git/git';
import { recentRecords } from '../history/recent';
import type { Origin } from '../jobs/setup/context';
import type { Document } from '../model/document';
import { isRole } from '../model/roles';
import { fieldsOf, parseJson } from '../model/unknown';
import { openProject } from '../runs/project';
import type { Diagnosis } from './doctor';
import type { BackendHealth } from './doctor-backend';

const RUNS_SHOWN = 10;

/**
 * What to paste into a bug. It is built from versions, counts and words of our own, and takes no path, name, message
 * or setting that someone wrote: so there is nothing to redact, and nothing that a filter could miss.
 */
export async function bugReport(origin: Origin, diagnosis: Diagnosis): Promise<Document> {
  const { project, config, backends, routes, problems, trials = [] } = diagnosis;
  const { settings } = config;
  const installed = backends.filter(({ path }) => path);
  const gitVersion = /\d+(?:\.\d+)+/.exec((await tryGit(project.root, ['--version']).catch(() => '')) ?? '')?.[0];
  const runs = await openProject(project.root, origin.env).then(
    ({ store }) => recentRecords(store, RUNS_SHOWN).slice(0, RUNS_SHOWN),
    () => [],
  );
  const table = (heading: string, columns: string[], rows: string[][]) =>
    rows.length > 0 ? [{ heading, blocks: [{ columns, rows }] }] : [];
  const here = [
    ['Harness Cockpit', `v${fieldsOf(parseJson(readFileSync(shippedPath('package.json'), 'utf8'))).version}`],
    ['System', `${process.platform} ${process.arch} ${/^[\d.]*/.exec(release())?.[0]}`],
    ['Node', process.version],
    ['Editor', origin.host ?? 'none'],
    ['Git', `${gitVersion ? `v${gitVersion}` : 'not found'}; ${project.git ? 'in a repository' : 'no repository'}`],
    ['Sandbox', [diagnosis.sandbox.kind, diagnosis.sandbox.cause].filter(Boolean).join(': ')],
    ['Caller', diagnosis.caller ?? 'no agent'],
    ['Config', `${config.state}${settings ? `; permissions ${settings.permissions}; audit ${settings.audit}` : ''}`],
    ['Problems', String(problems.length)],
  ];
  return {
    title: 'Harness Cockpit report',
    sections: [
      { blocks: [{ rows: here }] },
      ...table('Backends', ['Backend', 'Version', 'Login', 'Model', 'Remarks'], installed.map(backendRow)),
      ...table(
        'Routes',
        ['Role', 'Goes to'],
        routes
          .filter(({ role, kind }) => isRole(role) && kind !== 'ask')
          .map(({ role, kind, backend }) => [role, backend ?? kind]),
      ),
      ...table(
        'Trial runs',
        ['Backend', 'Works', 'Outcome', 'Confinement', 'Seconds'],
        trials.map(({ backend, ok, outcome, confinement, seconds }) => [
          backend,
          ok ? 'yes' : 'no',
          outcome,
          confinement ?? '',
          String(seconds),
        ]),
      ),
      ...table(
        'Latest runs',
        ['Role', 'Backend', 'Outcome', 'Confinement', 'Checks that did not pass'],
        runs.map(({ role, backend, outcome, confinement, checks }) => [
          role,
          backend ?? '',
          outcome,
          confinement ?? '',
          [...new Set(checks.filter(({ result }) => result !== 'passed').map(({ name }) => name))].join(', '),
        ]),
      ),
    ],
  };
}

function backendRow({
  id,
  version,
  login,
  model,
  modelFrom,
  age,
  provider,
  managed,
  missing,
  refused,
  limitedUntil,
}: BackendHealth): string[] {
  // A deployment's name can hold a company's, or an account's number.
  const { defaults, aliases } = backendById(id);
  const isPublic = [defaults, ...Object.values(aliases)].some((known) => known.model === model);
  const remarks = [
    age,
    provider && 'own provider',
    managed.length > 0 && 'managed',
    missing.length > 0 && 'sandbox incomplete',
    refused && 'refused here',
    limitedUntil && 'limited',
  ];
  return [
    id,
    version ? `v${version}` : 'unknown',
    login,
    model ? `${isPublic ? model : 'another'} (${modelFrom})` : 'its own choice',
    remarks.filter(Boolean).join(', '),
  ];
}
