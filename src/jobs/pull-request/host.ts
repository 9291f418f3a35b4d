// Opening and updating a pull request with the host's own CLI.

import { programOnPath } from '../../files/programs';
import { oneLine } from '../../model/text';
import { fieldsOf, parseJson, stringOf } from '../../model/unknown';
import type { Project } from '../../runs/project';
import type { Remote } from './remote';

export interface Wording {
  title: string;
  body: string;
}

export interface Submission extends Wording {
  branch: string;
  base: string;
  /** A file that holds the body. */
  file: string;
  /** What we sent last time. */
  sent?: Wording;
}

interface Tool {
  program: string;
  /** It cannot serve a remote on such a host. */
  foreign: RegExp;
  view(branch: string): string[];
  create(request: Submission): string[];
  edit(request: Submission): string[];
}

const TOOLS: Tool[] = [
  {
    program: 'gh',
    foreign: /gitlab|bitbucket/,
    view: (branch) => ['pr', 'view', branch, '--json', 'url,state,title,body'],
    create: ({ branch, base, title, file }) => [
      'pr',
      'create',
      '--head',
      branch,
      '--base',
      base,
      '--title',
      title,
      '--body-file',
      file,
    ],
    edit: ({ branch, title, file }) => ['pr', 'edit', branch, '--title', title, '--body-file', file],
  },
  {
    program: 'glab',
    foreign: /github|bitbucket/,
    view: (branch) => ['mr', 'view', branch, '--output', 'json'],
    create: ({ branch, base, title, body }) => [
      'mr',
      'create',
      '--source-branch',
      branch,
      '--target-branch',
      base,
      '--title',
      title,
      '--description',
      body,
      '--yes',
    ],
    edit: ({ branch, title, body }) => ['mr', 'update', branch, '--title', title, '--description', body],
  },
];

export interface Submitted {
  result: 'opened' | 'updated' | 'pushed';
  url?: string;
  /** The host has our wording now. */
  isWorded?: boolean;
  notes: string[];
}

const TIMEOUT_MS = 120_000;

/** With no CLI that works, the result is `pushed`. Words that a person has written on the host are never replaced. */
export async function submit({ root, env }: Project, { repository }: Remote, request: Submission): Promise<Submitted> {
  const { execa } = await import('execa');
  const notes: string[] = [];
  for (const tool of TOOLS.filter(({ foreign }) => !foreign.test(repository?.split('/')[0] ?? ''))) {
    const program = programOnPath(tool.program, env);
    if (!program) continue;
    const call = (args: string[]) =>
      execa(program, [...args, ...(repository ? ['--repo', `https://${repository}`] : [])], {
        cwd: root,
        env: { ...env, ELECTRON_RUN_AS_NODE: undefined },
        extendEnv: false,
        stdin: 'ignore',
        reject: false,
        timeout: TIMEOUT_MS,
      });
    const viewed = await call(tool.view(request.branch));
    const { url, web_url = url, state, title, body, description = body } = fieldsOf(parseJson(viewed.stdout));
    const isOpen = typeof state === 'string' ? /^open/i.test(state) : request.sent !== undefined;
    const same = (theirs: unknown, ours?: string) =>
      typeof theirs !== 'string' || theirs.replaceAll('\r', '').trim() === ours?.trim();
    if (isOpen && !same(description, request.sent?.body))
      return {
        result: 'updated',
        url: stringOf(web_url),
        notes: [
          `The pull request's description was edited on the host, so we did not replace it. The new text is in ${request.file}.`,
        ],
      };
    const titled = isOpen && !same(title, request.sent?.title) ? { ...request, title: String(title) } : request;
    const { failed, stdout, stderr } = await call(isOpen ? tool.edit(titled) : tool.create(request));
    const address = stdout.match(/https?:\/\/\S+/g)?.at(-1) ?? (isOpen ? stringOf(web_url) : undefined);
    if (!failed) return { result: isOpen ? 'updated' : 'opened', url: address, isWorded: true, notes: [] };
    notes.push(
      `${tool.program} could not ${isOpen ? 'update' : 'open'} the pull request: ${oneLine(stderr || stdout, 300)}`,
    );
  }
  return { result: 'pushed', notes };
}
