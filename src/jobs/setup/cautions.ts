import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { backendById } from '../../backends';
import { stateFolder } from '../../files/state-folder';
import { writeAtomic } from '../../files/write';
import { CockpitError } from '../../model/errors';
import type { Context } from './context';

/** Says what there is to know about a vendor's terms or billing, once, before that backend first runs. */
export async function cautionOnce({ env, ask }: Context, backends: string[]): Promise<void> {
  for (const { id, name, caution } of [...new Set(backends)].map(backendById)) {
    const said = join(stateFolder(env), 'cautions', id);
    if (!caution || (caution.unless && env[caution.unless]) || existsSync(said)) continue;
    if (caution.needsYes && ask.interactive) {
      const question = { title: `Run ${name}?`, detail: caution.text, action: `Run ${name}` };
      if (!(await ask.confirm(question))) throw new CockpitError('dismissed', 'Cancelled.');
    } else ask.tell?.(caution.text);
    writeAtomic(said, '');
  }
}
