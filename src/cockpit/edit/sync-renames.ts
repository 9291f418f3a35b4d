import { splitNul, tryGit } from '../../git/git';
import type { Cockpit } from '../base/model';
import { isFiller, isOpen, phaseKey, stemOf, tidyPath } from '../base/names';
import { promptFinder, promptOfPhase } from '../base/queue';
import { parsePrompt } from '../read/records';
import { setFields } from './fields';
import type { PendingEdit } from './pending';

const LINK_KEY = /^(?:next_after|was_after|depends_on|parent_prompt):/;

/** Points whatever names a prompt that was renamed at its new file. The prompt keeps its phase. */
export async function followRenames(pending: PendingEdit, cockpit: Cockpit): Promise<string[]> {
  if (!hasLooseEnd(cockpit)) return [];
  const { state } = cockpit;
  const notes: string[] = [];
  for (const [from, to] of await renamedPrompts(cockpit)) {
    const before = JSON.stringify(pending.edit('').files);
    const wasNext = from === tidyPath(cockpit.root, state.nextPrompt?.text ?? '');
    const named = state.queued.find(({ text }) => phaseKey(text) === phaseKey(stemOf(from)));
    const phase = ((wasNext && state.nextPhase) || named)?.text;
    const stillNamed = pending.text(state.file).includes(JSON.stringify(state.nextPrompt?.text));
    if (wasNext && stillNamed) await pending.changeState(cockpit, [{ set: 'next_prompt', to }]);
    for (const { file } of [cockpit.now, cockpit.roadmap])
      pending.change(file, (text) =>
        replaceName(replaceName(text, from, to), `${stemOf(from)}.md`, `${stemOf(to)}.md`),
      );
    const isOld = (name: string) => phaseKey(stemOf(name)) === phaseKey(stemOf(from));
    for (const { file, nextAfter, dependsOn = [], parent } of cockpit.prompts) {
      const links = [nextAfter, ...dependsOn, parent].flatMap((link) => (link && isOld(link.text) ? link : []));
      for (const { line, text: name } of links.filter((link) => link.text !== phase)) {
        const renamed = name.includes('/') ? to : stemOf(to);
        const onLine = (each: string, at: number) =>
          at === line - 1 || LINK_KEY.test(each) ? replaceName(each, name, renamed) : each;
        pending.change(file, (text) => text.split('\n').map(onLine).join('\n'));
      }
    }
    if (phase && phaseKey(phase) !== phaseKey(stemOf(to))) pending.change(to, (text) => setFields(text, { phase }));
    if (JSON.stringify(pending.edit('').files) !== before) notes.push(`${from} was renamed to ${to}.`);
  }
  return notes;
}

/** Replaces a log's id in the state, the pages and the prompts. */
export function renameMentions(pending: PendingEdit, cockpit: Cockpit, from: string, to: string): void {
  for (const { file } of [cockpit.state, cockpit.now, cockpit.roadmap, ...cockpit.prompts])
    pending.change(file, (text) => replaceName(text, from, to));
}

/** Only where the name stands whole, and not as the start or the end of a longer one. */
export function replaceName(text: string, from: string, to: string): string {
  return text.replaceAll(from, (name, at: number) =>
    /[\w-]/.test(`${text[at - 1] ?? ''}${text[at + name.length] ?? ''}`) ? name : to,
  );
}

function hasLooseEnd(cockpit: Cockpit): boolean {
  const { state, nextSlice, roadmap, prompts, logs } = cockpit;
  const named = promptFinder(cockpit, prompts);
  const links = prompts.filter(isOpen).flatMap(({ nextAfter, dependsOn = [] }) => [nextAfter ?? [], dependsOn].flat());
  return (
    (!nextSlice && !isFiller(state.nextPrompt?.text)) ||
    state.queued.some(({ text }) => text !== state.nextPhase?.text && !promptOfPhase(cockpit, text)) ||
    [...roadmap.next, ...roadmap.queue].some(({ prompt }) => prompt && !prompt.target) ||
    prompts.some(({ parent }) => parent && !parent.target) ||
    links.some(({ text }) => !named(text) && !logs.some(({ id }) => id === text))
  );
}

/** Each prompt file that is gone, with the one that it has become: as git sees it, or else by its title. */
async function renamedPrompts({ root, state, prompts }: Cockpit): Promise<Map<string, string>> {
  const ask = async (command: string[]) => {
    const options = ['--find-renames', '--diff-filter=RD', '--name-status', '--relative', '-z'];
    const args = ['--literal-pathspecs', ...command, ...options, 'HEAD', '--', state.sessionsDir];
    return splitNul((await tryGit(root, args)) ?? '');
  };
  const entries = [...(await ask(['log', '--no-show-signature', '--format=', '--reverse'])), ...(await ask(['diff']))];
  const files = new Set(prompts.map(({ file }) => file));
  const renamed = new Map<string, string>();
  while (entries.length > 0) {
    const [status, from = ''] = entries.splice(0, 2);
    const to = status?.trim() === 'D' ? await namesake(from) : entries.shift();
    if (!to) continue;
    for (const [older, file] of renamed) if (file === from) renamed.set(older, to);
    renamed.set(from, to);
  }
  return new Map([...renamed].filter(([from, to]) => !files.has(from) && files.has(to)));

  async function namesake(gone: string): Promise<string | undefined> {
    const text = await tryGit(root, ['show', `HEAD:./${gone}`]);
    const title = text && parsePrompt(text, gone, []).title;
    const [only, another] = prompts.filter((prompt) => prompt.title === title);
    const isNew = only && !another && (await tryGit(root, ['cat-file', '-e', `HEAD:./${only.file}`])) === undefined;
    return isNew ? only.file : undefined;
  }
}
