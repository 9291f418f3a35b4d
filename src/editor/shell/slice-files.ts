// The address of a file as a queue's slice has it. It holds all that is needed to read the file, so it outlasts a reload.

import * as v from 'valibot';
import * as vscode from 'vscode';
import type { Infer } from '../../model/schema';
import { fitting, optionalFlag, text } from '../../model/schema';
import { oneLine } from '../../model/text';
import { parseJson } from '../../model/unknown';

export const SLICE_SCHEME = 'harness-cockpit-slice';

const SLICE_FILE = v.object({
  root: text,
  queue: text,
  prompt: text,
  /** The slice's turn. */
  runId: text,
  commit: v.pipe(text, v.regex(/^[\da-f]+\^?$/)),
  path: text,
  oldSide: optionalFlag,
});
export type SliceFile = Infer<typeof SLICE_FILE>;

/** The editor shows the folder beside a file's name, so that is where the slice's `label` goes. */
export function sliceUri(label: string, { root, queue, prompt, runId, commit, path, oldSide }: SliceFile): vscode.Uri {
  const query = JSON.stringify({ root, queue, prompt, runId, commit, path, oldSide: oldSide || undefined });
  return vscode.Uri.from({ scheme: SLICE_SCHEME, path: `/${oneLine(label, 40).replaceAll('/', ' ')}/${path}`, query });
}

export function sliceFileAt({ scheme, query }: vscode.Uri): SliceFile | undefined {
  return scheme === SLICE_SCHEME ? fitting(SLICE_FILE, parseJson(query)) : undefined;
}
