// The reading guide: a night's diff, its places worth a look, and the marks on what has been read.

import * as vscode from 'vscode';
import { markSeen, nightReadingOf, readStateOf } from '../../history/reading';
import { sendComments } from '../../jobs/morning/comments';
import { readingGuide, tryGitText } from '../../jobs/morning/guide';
import { CockpitError } from '../../model/errors';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { lookingOffers } from '../../verdict/show/queue-offers';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import type { RunRef } from '../shell/refs';
import { SLICE_SCHEME, sliceFileAt, sliceUri } from '../shell/slice-files';
import { LineComments } from './line-comments';
import { queueContext, queueFor } from './queue-for';
import { Tour } from './tour';

export function registerReading(hub: Hub) {
  const comments = new LineComments(hub);
  const tour = new Tour(hub);
  hub.own(
    vscode.workspace.registerTextDocumentContentProvider(SLICE_SCHEME, {
      async provideTextDocumentContent(uri) {
        const file = sliceFileAt(uri);
        const isOurs = vscode.workspace.isTrusted && hub.workspace.projects.some(({ root }) => root === file?.root);
        return (
          (file && isOurs ? await tryGitText(file.root, file) : undefined) ??
          'Git no longer has this version of the file.'
        );
      },
    }),
  );

  async function read(ref: RunRef | undefined, whole: boolean): Promise<void> {
    const { project, run } = await queueFor(hub, ref, (each) => lookingOffers(each).length > 0);
    const files = await readingGuide(project, run, ref?.prompt, whole);
    const slices = run.slices?.filter(({ prompt }) => files.some((file) => file.prompt === prompt)) ?? [];
    if (files.length === 0)
      throw new CockpitError(
        'refused',
        ref?.prompt
          ? 'Nothing in this slice has changed since you looked.'
          : 'No shipped slice has anything new to read.',
      );
    const rows = files.map(({ label, prompt, runId, before, after, looks }) => {
      const of = { root: project.root, queue: run.id, prompt, runId };
      const [left, right] = [
        before && sliceUri(label, { ...of, ...before, oldSide: true }),
        after && sliceUri(label, { ...of, ...after }),
      ];
      return { left, right, looks };
    });
    const reading = nightReadingOf(project.store, run.id);
    const isSince = !whole && slices.some((slice) => readStateOf(reading, slice) === 'changed');
    const title = `${ref?.prompt ? oneLine(slices[0]?.title ?? '', 50) : 'The night'}${isSince ? ', since you looked' : ''}`;
    tour.start(rows);
    await vscode.commands.executeCommand(
      'vscode.changes',
      title,
      rows.map(({ left, right }) => [right ?? left, left, right]),
    );
    // It opens as a preview, which the first step to a place would replace.
    await vscode.commands.executeCommand('workbench.action.keepEditor');
    markSeen(
      project.store,
      run.id,
      slices.filter((slice) => readStateOf(reading, slice) === 'new'),
    );
  }

  return {
    readQueue: (ref?: RunRef) => read(ref, false),
    readWholeSlice: (ref?: RunRef) => read(ref, true),
    async markSliceRead(ref?: RunRef) {
      const { project, run } = await queueFor(hub, ref);
      const reading = nightReadingOf(project.store, run.id);
      const slices = run.slices?.filter(({ prompt }) => prompt === ref?.prompt) ?? [];
      markSeen(
        project.store,
        run.id,
        slices,
        slices.some((slice) => readStateOf(reading, slice) !== 'read'),
      );
    },
    nextPlace: () => tour.step(1),
    previousPlace: () => tour.step(-1),
    addComment: (reply?: vscode.CommentReply) => comments.add(reply),
    deleteComment: (thread?: RunRef | vscode.CommentThread) => comments.remove(thread),
    async sendComments(ref?: RunRef) {
      const hasComments = ({ id }: Run) =>
        hub.workspace.projects.some(({ store }) => nightReadingOf(store, id).comments.length > 0);
      const queue = await queueFor(hub, ref, hasComments);
      const context = await queueContext(hub, queue);
      await sendComments(context, queue.run.id, (job) => launch(hub, context, job));
    },
  };
}
