import * as vscode from 'vscode';
import { branchAhead, changedPaths, recentCommits } from '../../git/repository';
import type { Context } from '../../jobs/setup/context';
import type { Target } from '../../model/subject';
import { count } from '../../model/text';
import { pickOne, type Row } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';

type TargetRow = Row<() => Target | Promise<Target>>;

/** What there is to review here, the likeliest first. */
export async function pickTarget(hub: Hub, context: Context, title: string): Promise<Target> {
  const editor = vscode.window.activeTextEditor;
  const file = editor && fileTarget(hub, editor.document.uri);
  const inFile: TargetRow[] =
    file?.root === context.root
      ? [
          {
            label: file.target.lines ? '$(selection) The selection' : '$(file) This file, in full',
            description: plain(file.target.paths.join()),
            value: () => file.target,
          },
        ]
      : [];
  const inGit = context.git ? await gitRows(context) : [];
  const rows = [
    ...(file?.target.lines ? [...inFile, ...inGit] : [...inGit, ...inFile]),
    {
      label: '$(question) A plain question',
      description: 'about this project',
      value: (): Target => ({ kind: 'question' }),
    },
  ];
  return (
    await pickOne(
      title,
      context.git ? 'What should be looked at?' : 'There is no git here, so pick a file or ask a question',
      rows,
    )
  )();
}

/** The same, for a job that needs a change. With nothing to pick from, the job says what is missing. */
export async function pickChange(context: Context, title: string): Promise<Target | undefined> {
  const rows = context.git ? await gitRows(context) : [];
  return rows.length > 0
    ? (await pickOne(title, 'Which change? This runs only your tests, and no agent', rows))()
    : undefined;
}

/** A file in full, or the lines that are selected in it. */
export function fileTarget(
  hub: Hub,
  uri: vscode.Uri,
): { root: string; target: Extract<Target, { kind: 'files' }> } | undefined {
  const file = hub.workspace.fileOf(uri);
  const editor = vscode.window.activeTextEditor;
  const selection =
    editor?.document.uri.toString() === uri.toString() && !editor.selection.isEmpty ? editor.selection : undefined;
  // A selection that ends at the start of a line does not include that line.
  const lines = selection && {
    start: selection.start.line + 1,
    end: selection.end.line + (selection.end.character > 0 ? 1 : 0),
  };
  return file && { root: file.project.root, target: { kind: 'files', paths: [file.path || '.'], lines } };
}

async function gitRows({ root, ask }: Context): Promise<TargetRow[]> {
  const [changed, ahead, commits] = await Promise.all([changedPaths(root), branchAhead(root), recentCommits(root, 50)]);
  const staged = changed.filter((each) => each.staged).length;
  const [last] = commits;
  const typed = (title: string, initial?: string) => ask.text({ title }, initial).then((text) => text.trim());
  const pickCommit = () =>
    pickOne(
      'Which commit?',
      'Search by message or id',
      commits.map(({ sha, subject }) => ({ label: plain(subject), description: sha.slice(0, 7), value: sha })),
    );
  const rows: (TargetRow | false | undefined)[] = [
    changed.length > 0 && {
      label: '$(diff) Uncommitted changes',
      description: count(changed.length, 'file'),
      value: () => ({ kind: 'uncommitted' }),
    },
    staged > 0 && {
      label: '$(check) Staged changes',
      description: count(staged, 'file'),
      value: () => ({ kind: 'staged' }),
    },
    ahead && {
      label: '$(git-branch) This branch',
      description: plain(`${count(ahead.commits, 'commit')} against ${ahead.base}`),
      value: () => ({ kind: 'branch' }),
    },
    last && {
      label: '$(git-commit) The last commit',
      description: plain(last.subject),
      value: () => ({ kind: 'commit', rev: last.sha }),
    },
    last && { label: '$(history) Another commit…', value: async () => ({ kind: 'commit', rev: await pickCommit() }) },
    last && {
      label: '$(git-compare) A range, or this branch against another…',
      async value() {
        const text = await typed('A range such as v1.2..HEAD, or the branch to compare with', ahead?.base);
        return text.includes('..') ? { kind: 'range', range: text } : { kind: 'branch', base: text };
      },
    },
  ];
  return rows.flatMap((row) => row || []);
}
