// A slice's checkout, made or taken up again.

import { git } from '../../git/git';
import { CockpitError } from '../../model/errors';
import { gateChecks } from '../../verdict/checks/writing';
import { bringBack, ignoredByWriter, setAside } from './aside';
import type { Bench } from './bench';
import { furnish, makeCheckout, reopenCheckout, runSetup, setUp, untrackedIn } from './checkout';
import { tipOf } from './ledger';

/** A slice keeps the checkout that holds its work. Any other starts at the tip, and so sees all that has shipped. */
export async function openCheckout(bench: Bench): Promise<void> {
  const { shop, room, slice, notes } = bench;
  const tip = tipOf(shop.scope);
  if (slice.checkout && slice.runId && (await reopenCheckout(room, slice.base ?? tip))) {
    bench.change({ checkout: room.checkout });
    return notes.earned ? undefined : takeUp(bench);
  }
  if (!notes.earned) bench.note({ next: undefined, conflicts: undefined, recheck: undefined });
  bench.change({ checkout: room.checkout, base: tip, ...(!notes.earned && { runId: undefined }) });
  bench.say('making its checkout');
  await makeCheckout(room, tip, shop.spares.pop());
  // Work that is only to join the branch again is set up with it.
  if (notes.earned) return;
  await install(bench, setUp);
  bench.note({ leftovers: await untrackedIn(room) });
}

/** The user may have given a set-up since, or the work may need one that is run on it. */
async function takeUp(bench: Bench): Promise<void> {
  const { shop, room, slice, notes } = bench;
  await bench.backToBase();
  const { setup } = shop.site;
  if (setup === notes.setup && !(setup && notes.needsInstall)) return;
  const before = new Set(await untrackedIn(room));
  const last = bench.place.store.tryRead(slice.runId ?? '');
  const [name, own] = last ? [last.id, await ignoredByWriter(bench.place, last)] : ['', []];
  setAside(room, name, own);
  await git(room.checkout, ['clean', '--quiet', '-ffdX']);
  await install(bench, runSetup).finally(() => bringBack(room, name, own));
  const made = (await untrackedIn(room)).filter((path) => !before.has(path));
  const leftovers = [...(notes.leftovers ?? []), ...made];
  bench.note({
    leftovers,
    needsInstall: false,
    recheck: notes.recheck || (notes.needsInstall && Boolean(slice.runId)),
  });
}

async function install(bench: Bench, run: typeof setUp): Promise<void> {
  const { room, place } = bench;
  const { site } = bench.shop;
  furnish(room, site);
  if (site.setup)
    await bench.underRun('Set up', async ({ id }) => {
      const gates = [await run(place, id, room, site)].flatMap((each) => each ?? []);
      place.store.update(id, { gates, checks: gateChecks(gates), outcome: 'reported' });
      const red = gates.find(({ result }) => result !== 'passed');
      if (red)
        throw new CockpitError('refused', [`Its set-up did not pass: ${red.detail}.`, red.output].join('\n').trim());
    });
  bench.note({ setup: site.setup, ...(site.setup && { lentEdits: undefined }) });
}
