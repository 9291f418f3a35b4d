// What nobody would be there to put right is refused before the start.

import type { Cockpit, Prompt } from '../../cockpit/base/model';
import { isFiller, phaseKey } from '../../cockpit/base/names';
import { promptFinder } from '../../cockpit/base/queue';
import { placeholderLines } from '../../cockpit/read/placeholders';
import { readPromptText } from '../../cockpit/read/prompt-body';
import { CockpitError } from '../../model/errors';
import type { QueuedSlice } from '../../model/queue';
import { someOf } from '../../model/text';

export function requireBuildable(cockpit: Cockpit, prompts: Prompt[], slices: QueuedSlice[]): void {
  requireFilled(prompts.map(({ file }) => ({ path: file, text: readPromptText(cockpit.root, file) })));
  refuse(
    unknownNeeds(cockpit, prompts),
    'A prompt depends on another prompt that does not exist',
    'Correct its depends_on.',
  );
  refuse(inCircles(slices), 'These prompts wait for each other', 'Correct their depends_on or next_after.');
}

export function requireFilled(prompts: { path: string; text: string }[]): void {
  refuse(
    prompts.flatMap(({ path, text }) =>
      placeholderLines(text)
        .map((line) => `${path}:${line}`)
        .slice(0, 1),
    ),
    'A prompt still holds a placeholder, and the queue cannot ask you what it means',
    'Fill in or delete each placeholder. If a line only looks like a placeholder, reword it.',
  );
}

function refuse(places: string[], problem: string, advice: string): void {
  if (places.length > 0) throw new CockpitError('refused', `${problem}: ${someOf(places, 10)}. ${advice}`);
}

function unknownNeeds(cockpit: Cockpit, prompts: Prompt[]): string[] {
  const named = promptFinder(cockpit, cockpit.prompts);
  const past = new Set(
    [...cockpit.state.shipped.map(({ text }) => text), ...cockpit.logs.map(({ id }) => id)].map(phaseKey),
  );
  return prompts.flatMap(({ file, dependsOn = [] }) =>
    dependsOn.flatMap(({ text }) =>
      isFiller(text) || named(text) || past.has(phaseKey(text)) ? [] : `${text} in ${file}`,
    ),
  );
}

function inCircles(slices: QueuedSlice[]): string[] {
  const needsOf = new Map(slices.map(({ prompt, needs, result }) => [prompt, result === 'shipped' ? [] : needs]));
  return [...needsOf].flatMap(([prompt, needs]) => {
    const reached = new Set(needs);
    for (const each of reached) for (const need of needsOf.get(each) ?? []) reached.add(need);
    return reached.has(prompt) ? prompt : [];
  });
}
