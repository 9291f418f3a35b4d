import type { Document, Section, Table } from '../model/document';
import { someOf } from '../model/text';
import { localTime } from '../model/time';
import type { BackendHealth, Diagnosis, RoleRoute } from './doctor';

const CONFIG_STATE = {
  read: 'in force',
  absent: 'not created yet, so the defaults apply',
  missing: 'does not exist',
  broken: 'broken: no job starts until it is corrected',
};

export function diagnosisDocument(diagnosis: Diagnosis): Document {
  const { ok, problems, backends, routes } = diagnosis;
  const absent = backends.filter(({ path }) => !path);
  const sections: (Section | false)[] = [
    ok ? { blocks: ['No problem found.'] } : { heading: 'Problems', blocks: problems },
    ...backends.filter(({ path }) => path).map(installed),
    absent.length > 0 && {
      heading: 'Not installed',
      blocks: [
        {
          columns: ['Backend', 'To install it'],
          rows: absent.map(({ id, install, untested }) => [untested ? `${id} (untested)` : id, install]),
        },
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
  const { login, howToLogIn, limitedUntil } = backend;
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
        Version: backend.version ?? 'it did not say',
        Login: logins[login],
        Limited: limitedUntil && `until ${localTime(limitedUntil)}`,
        Models: someOf(backend.models, 12) || 'it lists none',
        'Read-only': backend.readOnly,
        'Sandbox needs': backend.missing.join('; '),
        'No resume': backend.noResume,
        Untested: backend.untested ? 'Built from its documentation, and never run against the real CLI.' : '',
      }),
    ],
  };
}

function surroundings({ project, caller, author }: Diagnosis): Table {
  return facts({
    Project: project.root,
    Git: project.git ? 'yes' : 'no: files and questions can be reviewed, changes cannot',
    Records: project.records,
    Caller: caller ?? 'no agent',
    Author: author ? `${author.family} (${author.reason})` : 'not known',
  });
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
