import { test } from 'vitest';
import { SANDBOXES } from '../proof/support';
import { standInNight } from './night';
import { bun, pnpm, yarn } from './projects/workspaces.mjs';

test.for(SANDBOXES)('a pnpm workspace ships and lands, %s', (sandbox) => standInNight(pnpm, sandbox));

test.for(SANDBOXES)("a Yarn Plug'n'Play workspace ships and lands, %s", (sandbox) => standInNight(yarn, sandbox));

test('a bun workspace ships and lands', () => standInNight(bun));
