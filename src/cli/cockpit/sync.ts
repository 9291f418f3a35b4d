import { applyEdit, editDiff } from '../../cockpit/edit/edit';
import { syncCockpit } from '../../cockpit/edit/sync';
import { requireCockpit } from '../../cockpit/find';
import { CockpitError } from '../../model/errors';
import { count } from '../../model/text';
import { EXIT, type Handler } from '../shell/command';
import { say } from '../shell/say';

export const sync: Handler = async (call) => {
  const { edit, notes, left } = await syncCockpit(requireCockpit(call.cwd));
  const preview = [...notes, await editDiff(edit)].join('\n').trimEnd();
  const rest = left.map(
    ({ rule, file, line, message, fix }) => `Left for you: ${rule} ${file}:${line} ${message} ${fix}`,
  );
  const changed = edit.files.map(({ file }) => file);
  const nothing = changed.length === 0 && 'There is nothing that can be repaired automatically.';
  if (call.flag('dry-run'))
    return say(call, { version: 1, edit, notes, left }, [nothing || preview, ...rest].join('\n'));
  if (!nothing) {
    call.note(preview);
    const question = { title: 'Repair the cockpit as shown?', action: 'Repair', topic: 'repair' as const };
    if (!(await call.ask.confirm(question))) throw new CockpitError('dismissed', 'Nothing was changed.');
    applyEdit(edit);
  }
  const done = `Repaired ${count(changed.length, 'file')}. Stage them with "git add", then commit, or go on with your merge or rebase.`;
  say(call, { version: 1, changed, notes, left }, [nothing || done, ...rest].join('\n'));
  return left.length > 0 ? EXIT.attention : EXIT.ok;
};
