import { realpathSync } from 'node:fs';
import { instructionFiles } from '../../backends/instructions';
import { quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { bareBrief } from '../../brief/request';
import { readCriticalRules } from '../../cockpit/critical-rules';
import { pathInside } from '../../files/paths';
import { homeFolder } from '../../files/state-folder';
import type { CriticalRule } from '../../model/critical-rule';
import type { Role } from '../../model/roles';
import { count } from '../../model/text';
import { remember } from '../../routing/remember';
import type { Context } from './context';

/** What the user may add to any brief. */
export interface Asked {
  question?: string;
  tried?: string;
  wouldChange?: string;
}

/** A brief with what every job has in common: the user's words, and the project's instructions and rules. */
export async function briefBase(context: Context, role: Role, objective: string, asked: Asked): Promise<BriefRequest> {
  const ownWords = (text?: string) => (text?.trim() ? [quoted(text)] : []);
  const folder = realpathSync.native(context.cwd);
  return {
    ...bareBrief(context.root, role, objective),
    question: asked.question?.trim() || undefined,
    guides: instructionFiles(context.root, [], [pathInside(context.root, folder) ?? '']),
    rules: await rulesToSend(context, folder),
    tried: ownWords(asked.tried),
    wouldChange: ownWords(asked.wouldChange),
  };
}

/** Rules from outside the repository are the user's own, and reach another vendor only once they have agreed. */
async function rulesToSend(context: Context, folder: string): Promise<CriticalRule[]> {
  const { settings, path } = context.config;
  const rules = readCriticalRules(folder, homeFolder(context.env)).filter(
    ({ id }) => !settings.excludeRules.includes(id),
  );
  const outside = rules.filter(({ file }) => pathInside(context.root, file) === undefined);
  if (outside.length > 0 && settings.sendOutsideRules === undefined && context.ask.interactive && !context.dryRun) {
    const answer = await context.ask.choose(
      {
        title: `Also send ${count(outside.length, 'critical rule')} from outside this repository?`,
        detail: outside.map(({ id, file }) => `${id} (${file})`).join(', '),
        topic: 'outside-rules',
      },
      [
        { value: 'never', label: 'No, keep them private', detail: `saved in ${path}` },
        { value: 'always', label: 'Yes, send them with every brief', detail: `saved in ${path}` },
        { value: 'once', label: 'Not this time' },
      ],
    );
    settings.sendOutsideRules = answer === 'always';
    if (answer !== 'once') await remember(path, [['cockpit', 'send_outside_rules', settings.sendOutsideRules]]);
  }
  return settings.sendOutsideRules ? rules : rules.filter((rule) => !outside.includes(rule));
}
