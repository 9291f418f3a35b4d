import type { Document, Section, Table } from '../model/document';
import { someOf } from '../model/text';
import { localTime } from '../model/time';
import type { DiskUse } from './disk-use';
import type { Diagnosis, RoleRoute } from './doctor';
import type { BackendHealth } from './doctor-backend';
import type { Trial } from './doctor-trial';

const CONFIG_STATE = {
  read: 'in force',
  absent: 'not created yet, so the defaults apply',
  missing: 'does not exist',
  broken: 'broken: no job starts until it is corrected',
};

const MODEL_FROM = { config: 'from config.toml', 'own-settings': 'from its own settings', default: 'our default' };

export function diagnosisDocument(diagnosis: Diagnosis): Document {
  const { ok, problems, backends, routes, trials = [] } = diagnosis;
  const absent = backends.filter(({ path }) => !path);
  const sections: (Section | false)[] = [
    ok ? { blocks: ['No problem found.'] } : { heading: 'Problems', blocks: problems },
    trials.length > 0 && { heading: 'Trial runs', blocks: [{ rows: trials.map(trialRow) }] },
    ...backends.filter(({ path }) => path).map(installed),
    absent.length > 0 && {
      heading: 'Not installed',
      blocks: [
        {
          columns: ['Backend', 'To install it'],
          rows: absent.map(({ id, install, untested }) => [untested ? `${id} (untested)` : id, install]),
        },
        `We looked in: ${[...new Set(absent.flatMap(({ lookedIn = [] }) => lookedIn))].join(', ') || 'nowhere, since PATH is empty'}`,
        'For one that is installed elsewhere, give its path under [cockpit.paths] in config.toml.',
      ],
    },
    { heading: 'Here', blocks: [surroundings(diagnosis)] },
    { heading: 'Config', blocks: [config(diagnosis)] },
    routes.length > 0 && {
      heading: 'Routes',
      blocks: [{ columns: ['Role', 'Goes to', 'Why'], rows: routes.map(route) }],
    },
  ];
  return { title: 'Doctor', sections: sections.filter((section) => section !== false) };
}

function installed(backend: BackendHealth): Section {
  const { login, howToLogIn, limitedUntil, model, modelFrom } = backend;
  const logins = {
    yes: 'logged in',
    no: `logged out. To log in: ${howToLogIn}`,
    unknown: `not known until a run. To log in: ${howToLogIn}`,
  };
  return {
    heading: `${backend.id}: ${backend.description}`,
    blocks: [
      facts({
        Path: backend.path,
        Version: versionText(backend),
        Login: logins[login],
        Limited: limitedUntil && `until ${localTime(limitedUntil)}`,
        Model: modelFrom ? `${model} (${MODEL_FROM[modelFrom]})` : 'its own choice',
        Provider: backend.provider,
        Models: someOf(backend.models, 12) || 'it lists none',
        'Read-only': backend.readOnly,
        'Sandbox needs': backend.missing.join('; '),
        'Managed by': backend.managed.join(', '),
        'Refused here': backend.refused,
        Note: backend.notes.join(' '),
        Terms: backend.caution,
        'No resume': backend.noResume,
        Untested: backend.untested ? 'Built from its documentation, and never run against the real CLI.' : '',
      }),
    ],
  };
}

function versionText({ version, age, testedVersion, howToUpdate }: BackendHealth): string {
  if (!version) return 'it did not say';
  const remarks = {
    'too-old': `too old to run. To update it: ${howToUpdate}`,
    older: `older than the tested ${testedVersion}; a trial run shows whether it works. To update it: ${howToUpdate}`,
  };
  return age ? `${version}, ${remarks[age]}` : version;
}

function trialRow({ backend, ok, outcome, model, confinement, seconds }: Trial): string[] {
  const worked = `works: ${model ?? 'it'} read the change and gave a verdict in ${seconds} s (confinement: ${confinement})`;
  return [backend, ok ? worked : `does not work (${outcome})`];
}

function surroundings({ project, disk, sandbox, caller, author }: Diagnosis): Table {
  return facts({
    Project: project.root,
    Git: project.git ? 'yes' : 'no: files and questions can be reviewed, changes cannot',
    Records: `${project.records} (${megabytes(disk.recordBytes)})`,
    Workspaces: workspaceText(disk),
    Sandbox: sandbox.why ? `none, since ${sandbox.why}` : sandbox.kind,
    Caller: caller ?? 'no agent',
    Author: author ? `${author.family} (${author.reason})` : 'not known',
  });
}

function workspaceText({ workspaces, workspaceBytes, holdingWork, workspaceFolder }: DiskUse): string {
  const held = holdingWork > 0 ? `, with a queue's work in ${holdingWork} of them` : '';
  return workspaces === 0 ? 'none' : `${workspaces} in ${workspaceFolder} (${megabytes(workspaceBytes)})${held}`;
}

function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 1e6)} MB`;
}

function config({ config: { path, state, settings, unknownSettings } }: Diagnosis): Table {
  const keyOf = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const values = Object.entries(settings ?? {}).map(([name, value]) => [keyOf(name), JSON.stringify(value)]);
  return facts({
    File: `${path} (${CONFIG_STATE[state]})`,
    ...Object.fromEntries(values.filter(([, value]) => value !== '{}' && value !== '[]')),
    'Unknown keys, ignored': unknownSettings.join(', '),
  });
}

function route({ role, kind, reason, backend, model, effort }: RoleRoute): string[] {
  const agent = [backend, model, effort && `(${effort})`].filter(Boolean).join(' ');
  return [role, { run: agent, self: 'self', ask: 'asks you' }[kind], reason];
}

function facts(values: Record<string, string | undefined>): Table {
  return { rows: Object.entries(values).flatMap(([label, value]) => (value ? [[label, value]] : [])) };
}
