import type { Ask, Question } from '../../model/ask';
import { CockpitError } from '../../model/errors';
import { printable } from '../../model/text';
import { FLAG_HINTS } from './flag-hints';

/** Asks on the terminal. Without one it never waits: the question becomes the error. */
export function terminalAsk(yes: boolean): Ask {
  return {
    // With --yes, a choice that has a default takes it.
    get interactive() {
      return !yes && hasTerminal();
    },
    get hasPerson() {
      return hasTerminal();
    },
    tell: (text) => void process.stderr.write(`${printable(text)}\n`),
    async choose(question, choices) {
      const menu = choices.map(({ label, detail }, at) => `  ${at + 1}. ${label}${detail ? ` (${detail})` : ''}`);
      for (;;) {
        const choice = choices[Number(await prompt(question, menu, 'Number: ')) - 1];
        if (choice) return choice.value;
      }
    },
    async confirm(question) {
      if (yes && !question.explicit) return true;
      return /^y(es)?$/i.test(await prompt(question, [], `${question.action}? [y/N] `));
    },
    async confirmOrChange(question) {
      if (yes && !question.explicit) return 'yes';
      const answer = await prompt(question, [], `${question.action}? [y]es, [c]hange, [N]o `);
      return /^y(es)?$/i.test(answer) ? 'yes' : /^c(hange)?$/i.test(answer) ? 'change' : 'no';
    },
    async list(question, items) {
      for (let list = items; ; ) {
        const menu = list.map((item, at) => `  ${at + 1}. ${item}`);
        const answer = await prompt(
          question,
          menu,
          'Type a number to remove that item, type text to add one, or press Enter to go on: ',
        );
        if (!answer) return list;
        list = /^\d+$/.test(answer) ? list.filter((_, at) => at + 1 !== Number(answer)) : [...list, answer];
      }
    },
    async text(question, initial = '') {
      return (await prompt(question, [], initial ? `[${initial}] ` : '> ')) || initial;
    },
  };
}

async function prompt(question: Question, menu: string[], cue: string): Promise<string> {
  const lines = [question.title, ...(question.detail ? [question.detail] : []), ...menu];
  if (!hasTerminal()) {
    const hints = [question.topic ?? []].flat().map((topic) => FLAG_HINTS[topic]);
    throw new CockpitError('ask', [...lines, ...hints].join('\n'));
  }
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  process.stderr.write(`${printable(lines.join('\n'))}\n`);
  return new Promise((resolve, reject) => {
    terminal.on('close', () => reject(new CockpitError('dismissed', 'Cancelled.')));
    terminal.question(printable(cue), (answer) => {
      resolve(answer.trim());
      terminal.close();
    });
  });
}

function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}
