import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Cockpit } from '../cockpit/base/model';
import { stateFolders } from '../cockpit/base/names';
import { findCockpit } from '../cockpit/find';
import { readCockpit } from '../cockpit/read/cockpit';
import { beyondTemplate } from '../cockpit/read/templates';
import { sessionWork } from '../cockpit/work';
import { pathInside } from '../files/paths';
import { readText } from '../files/read';
import type { Target } from '../model/subject';
import type { Project } from '../runs/project';

/** The cockpit that a request is made under, if any, and where its project sits in the working tree. */
export interface Session {
  cockpit?: Cockpit;
  /** Absolute: where gates run. */
  folder: string;
  /** Turns a path of the cockpit's project into one of the working tree. */
  inTree(path: string): string;
  /** The cockpit, prompt and log folders, which are no part of the work. */
  except: string[];
  /** Tells this session's runs from those of earlier ones. It changes at each close. */
  key: string;
}

export async function openSession({ root, cwd }: { root: string; cwd: string }): Promise<Session> {
  const location = findCockpit(cwd);
  return sessionOf(root, location && (await readCockpit(location)));
}

export function sessionOf(root: string, cockpit?: Cockpit): Session {
  const prefix = cockpit && pathInside(root, realpathSync.native(cockpit.root));
  if (!cockpit || prefix === undefined) return { folder: root, inTree: (path) => path, except: [], key: '' };
  const inTree = (path: string) => posix.join(prefix, path);
  const key = sessionKey(inTree(cockpit.folder), cockpit.state.lastSessionId?.text);
  return { cockpit, folder: join(root, prefix), inTree, except: stateFolders(cockpit).map(inTree), key };
}

function sessionKey(cockpitFolder: string, lastSessionId = 'none'): string {
  return `${cockpitFolder} after ${lastSessionId}`;
}

/** The session that a job belongs to when it goes on: the open one of its own cockpit, whatever was closed since. */
export function carriedOn(planned: string, { cockpit, inTree, key }: Session): string {
  return cockpit && planned.startsWith(sessionKey(inTree(cockpit.folder), '')) ? key : planned;
}

/** A session's work: everything from `last_commit` to the working tree. Without a cockpit, what is uncommitted. */
export async function sessionTarget(
  project: Pick<Project, 'git'>,
  { cockpit, inTree, except }: Session,
): Promise<Target> {
  const work = cockpit && project.git ? await sessionWork(cockpit) : undefined;
  const paths = inTree('.') === '.' ? undefined : [inTree('.')];
  if (!work?.base) return { kind: 'uncommitted', paths };
  return {
    kind: 'since',
    rev: work.base,
    paths,
    except: [...except, ...[...work.closedInside, ...work.nested, ...(work.closedElsewhere ?? [])].map(inTree)],
  };
}

/** What the project has written in its audit template. Our own blanks and layout would only repeat the brief. */
export function auditTemplate({ cockpit }: Session): string | undefined {
  const text = cockpit && readText(join(cockpit.root, cockpit.folder, 'templates', 'audit-brief.md'))?.text;
  return (text && beyondTemplate(text, 'audit-brief.md')) || undefined;
}
