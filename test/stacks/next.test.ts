import { test } from 'vitest';
import { SANDBOXES } from '../proof/support';
import { standInNight } from './night';
import { next } from './projects/next.mjs';

test.for(SANDBOXES)('a Next app ships and lands, %s', (sandbox) => standInNight(next, sandbox));
