// A menu, a key, the page or another extension can pass a command anything. Each function here narrows what came to
// the arguments that a handler gets, and its return type is what our own callers must pass.

import * as vscode from 'vscode';
import { CockpitError } from '../../model/errors';
import type { Target } from '../../model/subject';
import { fieldsOf, hasText, listOf, stringOf } from '../../model/unknown';
import { isRunRef, type RunRef } from './refs';
import type { WorkRef } from './work-ref';

export interface LensReview {
  root: string;
  target: Target;
}

export function nothing(): [] {
  return [];
}

export function run(ref: unknown): [ref?: RunRef] {
  return isRunRef(ref) ? [ref] : [];
}

/** A row of the Cockpit view holds the run that it stands for. */
export function runOrRow(source: unknown): [ref?: RunRef] {
  return run(fieldsOf(source).run ?? source);
}

export function runToShow(ref: unknown, how: unknown): [ref?: RunRef, how?: { quietly: boolean }] {
  return [run(ref)[0], { quietly: fieldsOf(how).quietly === true }];
}

export function finding(source: unknown): [source?: RunRef | vscode.CommentThread] {
  return isThread(source) ? [source] : run(source);
}

export function reply(source: unknown): [reply?: vscode.CommentReply] {
  const { thread, text } = fieldsOf(source);
  return isThread(thread) ? [{ thread, text: stringOf(text) ?? '' }] : [];
}

export function work(source: unknown): [about?: WorkRef] {
  if (isRunRef(source)) return [source];
  const { cockpitRoot, uri = source } = fieldsOf(source);
  const [address] = file(uri);
  return [typeof cockpitRoot === 'string' ? { cockpitRoot, uri: address } : address];
}

export function workOrRow(source: unknown): [about?: WorkRef] {
  return work(runOrRow(source)[0] ?? source);
}

/** Menus pass addresses, or Source Control rows that hold one; the palette passes nothing. */
export function files(...sources: unknown[]): vscode.Uri[] {
  return sources.map((source) => fieldsOf(source).resourceUri ?? source).filter((each) => each instanceof vscode.Uri);
}

export function file(source: unknown): [uri?: vscode.Uri] {
  return [files(source)[0]];
}

/** Source Control passes a repository, or a group of its rows. */
export function repository(source: unknown): [inside?: vscode.Uri] {
  const { rootUri, resourceStates } = fieldsOf(source);
  return file(rootUri ?? listOf(resourceStates)[0] ?? source);
}

export function problem(uri: unknown, diagnostic: unknown): [uri?: vscode.Uri, diagnostic?: vscode.Diagnostic] {
  return diagnostic instanceof vscode.Diagnostic ? [file(uri)[0], diagnostic] : [];
}

export function lensReview(review: unknown): [review: LensReview] {
  if (isLensReview(review)) return [review];
  throw new CockpitError(
    'nothing-to-review',
    'This command was not told what to review. Click "Review this diff" above a change, or use Second opinion.',
  );
}

export function projectRoot(root: unknown): [root: string] {
  return [String(root)];
}

export function checkFinding(cockpitRoot: unknown, key: unknown): [cockpitRoot: string, key: string] {
  return [String(cockpitRoot), String(key)];
}

function isThread(value: unknown): value is vscode.CommentThread {
  return Array.isArray(fieldsOf(value).comments);
}

function isLensReview(value: unknown): value is LensReview {
  return hasText(value, 'root') && hasText(value.target, 'kind');
}
